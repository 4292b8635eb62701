#include "engine/results/results_change.hpp"

namespace spillway {

void apply_change(Results& results, const ResultsChange& change) {
    if (change.whole) results = *change.whole;
    if (results.is_search()) results.points.reserve(max_search_points);  // moving thousands would stall the window
    for (const auto& [index, point] : change.points)
        (index == results.points.size() ? results.points.emplace_back() : results.points.at(index)) = point;
    if (change.default_point) results.default_point = change.default_point;
    results.remarks.insert(results.remarks.end(), change.new_remarks.begin(), change.new_remarks.end());
    if (change.printed) results.printed = *change.printed;
    if (change.timer_floor_ms) results.timer_floor_ms = change.timer_floor_ms;
    results.timer = change.timer.value_or(results.timer);
    results.cancelled |= change.cancelled;
}

}  // namespace spillway
