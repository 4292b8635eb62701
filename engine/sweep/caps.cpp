#include "engine/sweep/caps.hpp"

#include <algorithm>
#include <set>

#include "engine/base/text.hpp"
#include "engine/experiment/plan.hpp"

namespace spillway {
namespace {

constexpr int lowest_cap = 24;

std::unexpected<Error> too_many() {
    return bad_input(
        fmt("That is more than the limit of {} points in a sweep. Use a larger step or fewer values.", max_points));
}

Result<std::vector<Cap>> parse_cap_range(std::string_view text) {
    if (text == "none") return std::vector<Cap>{std::nullopt};
    std::vector<std::int64_t> numbers;
    for (const auto part : split(text, ':')) numbers.push_back(to_integer(trim(part)).value_or(0));
    if (numbers.size() > 3 || std::ranges::min(numbers) < 1)
        return bad_input(
            fmt("'{}' is not a cap. Write auto, a list such as 32,64,none, or a range such as 24:128:8.", text));
    const auto first = numbers[0];
    const auto last = numbers.size() > 1 ? numbers[1] : first;
    const auto step = numbers.size() > 2 ? numbers[2] : 1;
    if (last < first) return bad_input(fmt("The range '{}' runs backwards. Write FIRST:LAST:STEP.", text));
    if (std::cmp_greater_equal((last - first) / step, max_points)) return too_many();
    std::vector<Cap> caps;
    for (auto cap = first; cap <= last; cap += step) caps.emplace_back(static_cast<int>(cap));
    return caps;
}

}  // namespace

Result<std::optional<std::vector<Cap>>> parse_caps(std::string_view text) {
    if (trim(text) == "auto") return std::nullopt;
    std::vector<Cap> caps;
    for (const auto part : split(text, ',')) {
        SPILLWAY_LET(range, parse_cap_range(trim(part)));
        for (const Cap cap : range)
            if (!std::ranges::contains(caps, cap)) caps.push_back(cap);
        if (caps.size() > max_points) return too_many();
    }
    return caps;
}

std::vector<Cap> automatic_caps(const Arch& arch, const Resources& natural, const Shape& shape) {
    const auto warps_at = [&](int registers) {
        Resources resources = natural;
        resources.registers = registers;
        return occupancy_of(arch, resources, shape).value_or(Occupancy{}).warps_per_sm;
    };
    std::set<int> caps;
    for (int cap = lowest_cap; cap <= max_registers; ++cap)
        if (warps_at(cap) > 0 && (cap == max_registers || warps_at(cap + 1) < warps_at(cap))) caps.insert(cap);
    // Registers are handed out in eights. Room above the natural count can change the code too.
    const int below = (natural.registers - 1) / 8 * 8;
    for (const int cap : {below - 8, below, below + 8, below + 16})
        if (cap >= lowest_cap && cap <= max_registers && (warps_at(cap) > 0 || caps.empty())) caps.insert(cap);
    std::vector<Cap> ordered(caps.begin(), caps.end());
    ordered.emplace_back();
    return ordered;
}

Result<Variation> parse_variation(std::string_view text) {
    Variation variation{std::string(trim(before(text, "="))), split_list(after(text, "="))};
    if (!is_identifier(variation.name) || variation.values.empty() || std::ranges::contains(variation.values, ""))
        return bad_input(
            fmt("'{}' does not say what to vary. Write a define and its values, such as TILE=8,16,32.", text));
    return variation;
}

Result<std::vector<std::vector<Define>>> combinations(const std::vector<Variation>& variations) {
    std::vector<std::vector<Define>> all(1);
    for (const Variation& variation : variations) {
        if (std::ranges::count(variations, variation.name, &Variation::name) > 1)
            return bad_input(fmt("{} is varied twice. Give all its values in one list.", variation.name));
        if (all.size() * variation.values.size() > max_points) return too_many();
        std::vector<std::vector<Define>> longer;
        for (const auto& defines : all)
            for (const auto& value : variation.values) longer.emplace_back(defines).push_back({variation.name, value});
        all = std::move(longer);
    }
    return all;
}

std::string to_string(Cap cap) {
    return cap ? std::to_string(*cap) : "none";
}

}  // namespace spillway
