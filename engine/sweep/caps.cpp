#include "engine/sweep/caps.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "engine/base/text.hpp"
#include "engine/experiment/plan.hpp"

namespace spillway {
namespace {

Result<std::vector<Cap>> parse_cap_range(std::string_view text) {
    if (text == "none") return std::vector<Cap>{std::nullopt};
    const auto refusal =
        bad_input(fmt("'{}' is not a cap. Write auto, a list such as 32,64,none, or a range such as 24:128:8.", text));
    SPILLWAY_LET(caps, parse_range(text, refusal.error(), 1));
    return std::vector<Cap>(caps.begin(), caps.end());
}

}  // namespace

std::unexpected<Error> too_many_points() {
    return bad_input(
        fmt("That is more than the limit of {} points in a sweep. Use fewer values, or search them with a budget.",
            max_points));
}

Result<std::vector<int>> parse_range(std::string_view text, const Error& refusal, int usual_step) {
    std::vector<std::int64_t> numbers;
    for (const auto part : split(text, ':')) numbers.push_back(to_integer<std::int64_t>(trim(part)).value_or(0));
    if (numbers.size() > 3 || std::ranges::min(numbers) < 1) return std::unexpected(refusal);
    const auto first = numbers[0];
    const auto last = numbers.size() > 1 ? numbers[1] : first;
    const auto step = numbers.size() > 2 ? numbers[2] : usual_step;
    if (last < first) return bad_input(fmt("The range '{}' runs backwards. Write FIRST:LAST:STEP.", text));
    if (std::cmp_greater_equal((last - first) / step, max_points)) return too_many_points();
    if (!std::in_range<int>(last) || !std::in_range<int>(step)) return std::unexpected(refusal);
    std::vector<int> values;
    for (auto value = first; value <= last; value += step) values.push_back(static_cast<int>(value));
    return values;
}

Result<std::optional<std::vector<Cap>>> parse_caps(std::string_view text) {
    if (trim(text) == "auto") return std::nullopt;
    std::vector<Cap> caps;
    std::size_t listed = 0;
    for (const auto part : split(text, ',')) {
        SPILLWAY_LET(range, parse_cap_range(trim(part)));
        listed += range.size();
        if (listed > max_points) return too_many_points();
        for (const Cap cap : range)
            if (!std::ranges::contains(caps, cap)) caps.push_back(cap);
    }
    return caps;
}

std::vector<Cap> automatic_caps(const Arch& arch, const Resources& resources, const LaunchConfig& config) {
    const auto warps_at = [&](int registers) {
        Resources capped = resources;
        capped.registers = registers;
        return occupancy_of(arch, capped, config).value_or(Occupancy{}).warps_per_sm;
    };
    std::set<int> caps;
    for (int cap = lowest_cap; cap <= max_registers; ++cap)
        if (warps_at(cap) > 0 && (cap == max_registers || warps_at(cap + 1) < warps_at(cap))) caps.insert(cap);
    // Registers are handed out in eights. Room above the natural count can change the code too.
    const int below = (resources.registers - 1) / 8 * 8;
    for (const int cap : {below - 8, below, below + 8, below + 16})
        if (cap >= lowest_cap && cap <= max_registers && (warps_at(cap) > 0 || caps.empty())) caps.insert(cap);
    std::vector<Cap> ordered(caps.begin(), caps.end());
    ordered.emplace_back();
    return ordered;
}

}  // namespace spillway
