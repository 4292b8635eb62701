#include "engine/results/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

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
    if (sorted.empty()) return {times.lower_quartile_ms, times.upper_quartile_ms};
    // How many samples fall below the median is binomial. Each end may be wrong 2.5% of the time.
    const auto count = static_cast<double>(sorted.size());
    double log_chance = -count * std::numbers::ln2;
    double tail = std::exp(log_chance);
    std::size_t outside = 0;
    for (;; ++outside) {
        const auto below = static_cast<double>(outside + 1);
        log_chance += std::log((count - below + 1) / below);
        tail += std::exp(log_chance);
        if (tail > 0.025) break;
    }
    return {sorted[outside], sorted[sorted.size() - 1 - outside]};
}

bool are_close(double a_ms, double b_ms) {
    return std::abs(a_ms - b_ms) <= std::max(0.01 * std::min(a_ms, b_ms), timer_resolution_ms);
}

bool is_tie(const Times& a, const Times& b) {
    const Interval first = confidence_of(a);
    const Interval second = confidence_of(b);
    return are_close(a.median_ms, b.median_ms) || (first.low <= second.high && second.low <= first.high);
}

}  // namespace spillway
