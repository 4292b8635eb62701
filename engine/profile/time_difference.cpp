#include "engine/profile/time_difference.hpp"

#include <algorithm>
#include <set>

namespace spillway {

TimeDifference time_difference(const TimeProfile& a, const TimeProfile& b) {
    const auto pair_of = [&](double of_a, double of_b) { return TimePair{of_a * a.time_ms, of_b * b.time_ms}; };
    const auto stalls_of = [&](const TimeShare& in_a, const TimeShare& in_b, double change_ms) {
        std::vector<std::pair<Stall, TimePair>> stalls;
        for (const Stall stall : std::views::keys(stall_names.entries))
            if (in_a.in(stall) + in_b.in(stall) > 0)
                stalls.emplace_back(stall, pair_of(in_a.in(stall), in_b.in(stall)));
        std::ranges::stable_sort(stalls, std::greater(), [&](const auto& entry) {
            return entry.second.change_ms() * (change_ms < 0 ? -1 : 1);
        });
        return stalls;
    };
    TimeDifference difference{.time = pair_of(1, 1),
                              .spills = pair_of(a.whole.spills, b.whole.spills),
                              .stalls = stalls_of(a.whole, b.whole, b.time_ms - a.time_ms)};
    std::set<Location> lines;
    for (const TimeProfile* profile : {&a, &b})
        for (const Location& line : std::views::keys(profile->lines)) lines.insert(line);
    for (const Location& line : lines) {
        const TimePair time = pair_of(a.at(line).total(), b.at(line).total());
        if (const auto stalls = stalls_of(a.at(line), b.at(line), time.change_ms()); !stalls.empty())
            difference.lines.push_back({line, time, stalls.front().first});
    }
    std::ranges::stable_sort(difference.lines, std::greater(), [&](const LineDifference& line) {
        return line.time.change_ms() * (b.time_ms < a.time_ms ? -1 : 1);
    });
    return difference;
}

}  // namespace spillway
