#include "engine/report/launch_summary_report.hpp"

#include <cmath>
#include <map>

#include "engine/base/text.hpp"
#include "engine/job/configuration.hpp"
#include "engine/results/json.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/source/scalar.hpp"

namespace spillway {
namespace {

/// A number where the signature tells the type, "pointer", the bytes in hexadecimal, or null for a large struct.
Json argument_json(const std::string& bytes, const std::string& type) {
    if (bytes.empty()) return {};
    if (bytes == pointer_mark) return "pointer";
    const bool is_integer = !type.empty() && std::ranges::all_of(split(type, ' '), [](std::string_view word) {
        return std::string_view(" unsigned signed char short int long bool ").contains(fmt(" {} ", word));
    });
    using enum Scalar;
    for (const auto& [signed_type, unsigned_type] : {std::pair(i8, u8), {i16, u16}, {i32, u32}, {i64, u64}})
        if (is_integer && size_of(signed_type) == bytes.size())
            return type.contains("unsigned") ? Json(static_cast<std::uint64_t>(load(unsigned_type, bytes.data())))
                                             : Json(static_cast<std::int64_t>(load(signed_type, bytes.data())));
    if (const Scalar real = type == "float" ? f32 : f64; (type == "float" || type == "double") &&
                                                         size_of(real) == bytes.size() &&
                                                         std::isfinite(load(real, bytes.data())))
        return static_cast<double>(load(real, bytes.data()));
    std::string text = "0x";
    for (const unsigned char byte : bytes | std::views::reverse) text += fmt("{:02x}", byte);
    return text;
}

std::optional<double> share_of_kernel(std::uint64_t time_ns, const KernelUse& kernel) {
    return kernel.total_ns > 0 ? std::optional(static_cast<double>(time_ns) / static_cast<double>(kernel.total_ns))
                               : std::nullopt;
}

std::string describe_shapes(const KernelUse& kernel) {
    constexpr std::size_t most_named = 3;
    std::map<std::string, std::uint64_t> times;
    for (const LaunchGroup& group : kernel.summary.groups)
        if (group.launches > 0)
            times[group.has_any_shape()
                      ? "many other grids or blocks"
                      : fmt("grid {} with block {}", to_string(group.grid), to_string(group.block))] += group.total_ns;
    if (times.size() == 1) return fmt("Every launch has {}.", times.begin()->first);
    std::vector<std::pair<std::string, std::uint64_t>> longest(times.begin(), times.end());
    std::ranges::stable_sort(longest, std::greater(), [](const auto& each) { return each.second; });
    std::vector<std::string> parts;
    for (const auto& [shape, time_ns] : longest | std::views::take(most_named))
        parts.push_back(
            fmt("{} in {}", share_of_kernel(time_ns, kernel).transform(format_percent).value_or("?"), shape));
    return fmt("Of its time, it spends {}.", join(parts, "; "));
}

}  // namespace

Json launch_summary_json(const KernelUse& kernel) {
    const LaunchSummary& summary = kernel.summary;
    if (summary.groups.empty()) return {};
    const auto types = parameter_types(readable_signature(kernel.symbol)).value_or(std::vector<std::string>());
    Json groups = Json::array();
    for (const LaunchGroup& group : summary.groups) {
        Json arguments = group.arguments ? Json::array() : Json();
        for (const std::string& bytes : group.arguments.value_or(std::vector<std::string>()))
            arguments.push_back(argument_json(bytes, arguments.size() < types.size() ? types[arguments.size()] : ""));
        const bool has_shape = !group.has_any_shape();
        if (group.launches > 0)
            groups.push_back({{"grid", has_shape ? dim3_json(group.grid) : Json()},
                              {"block", has_shape ? dim3_json(group.block) : Json()},
                              {"dynamic_shared_bytes", has_shape ? Json(group.shared_bytes) : Json()},
                              {"arguments", arguments},
                              {"launches", group.launches},
                              {"time_share", or_null(share_of_kernel(group.total_ns, kernel))}});
    }
    Json overlaps = Json::array();
    for (const auto& [first, second, is_same_address] : summary.overlaps)
        overlaps.push_back({{"parameters", {first, second}}, {"same_address", is_same_address}});
    return {{"groups", groups}, {"varying_parameters", summary.varying_parameters}, {"overlapping_pointers", overlaps}};
}

std::string describe_launches(const KernelUse& kernel) {
    const LaunchSummary& summary = kernel.summary;
    if (summary.launches() == 0) return {};
    std::string text = describe_shapes(kernel);
    std::vector<std::string> varying;
    varying.reserve(summary.varying_parameters.size());
    for (const std::size_t parameter : summary.varying_parameters) varying.push_back(std::to_string(parameter + 1));
    if (!varying.empty())
        text += fmt(" The value of parameter{} {} changes between launches.", varying.size() > 1 ? "s" : "",
                    join(varying, ", "));
    if (const auto same = std::ranges::find_if(summary.overlaps, &PointerOverlap::is_same_address);
        same != summary.overlaps.end())
        return text + (same->first == same->second ? fmt(" Parameter {} holds the same pointer twice.", same->first + 1)
                                                   : fmt(" Parameters {} and {} are the same pointer in some launch.",
                                                         same->first + 1, same->second + 1));
    return text +
           (summary.overlaps.empty() ? "" : " Some of its pointers lead into one allocation, so they may overlap.");
}

}  // namespace spillway
