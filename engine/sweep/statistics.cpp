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

}  // namespace spillway
