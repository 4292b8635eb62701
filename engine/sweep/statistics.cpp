#include "engine/sweep/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace spillway {

std::optional<Times> summarize(const std::vector<double>& samples_ms) {
    if (samples_ms.empty()) return std::nullopt;
    std::vector<double> sorted = samples_ms;
    std::ranges::sort(sorted);
    const auto quantile = [&](double fraction) {
        const double position = fraction * static_cast<double>(sorted.size() - 1);
        const auto below = static_cast<std::size_t>(position);
        return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                         position - std::floor(position));
    };
    return Times{quantile(0.5), quantile(0.25), quantile(0.75), samples_ms};
}

Interval confidence_of(const Times& times) {
    std::vector<double> sorted = times.samples_ms;
    std::ranges::sort(sorted);
    const auto count = static_cast<double>(sorted.size());
    const auto outside = static_cast<std::size_t>(std::max(0.0, std::floor((count / 2) - (0.98 * std::sqrt(count)))));
    return {sorted[outside], sorted[sorted.size() - 1 - outside]};
}

bool is_tie(const Times& a, const Times& b) {
    const Interval first = confidence_of(a);
    const Interval second = confidence_of(b);
    return std::abs(a.median_ms - b.median_ms) <= 0.01 * std::min(a.median_ms, b.median_ms) ||
           (first.low <= second.high && second.low <= first.high);
}

}  // namespace spillway
