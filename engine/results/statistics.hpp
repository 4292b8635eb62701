#pragma once

#include <optional>
#include <vector>

namespace spillway {

/// The times of one point's launches. The spread is from the lower quartile to the upper.
struct Times {
    double median_ms = 0;
    double lower_quartile_ms = 0;
    double upper_quartile_ms = 0;
    std::vector<double> samples_ms;  // in the order taken

    /// One sample has none.
    [[nodiscard]] std::optional<double> relative_spread() const {
        if (samples_ms.size() == 1) return std::nullopt;
        return (upper_quartile_ms - lower_quartile_ms) / median_ms;
    }
    bool operator==(const Times&) const = default;
};

/// None without samples. Quantiles interpolate between neighbours.
[[nodiscard]] std::optional<Times> summarize(const std::vector<double>& samples_ms);

struct Interval {
    double low = 0;
    double high = 0;
};

/// Where the median of very many launches would lie, with 95% confidence. It assumes nothing about how the
/// times are distributed. With fewer than six samples it is their range, and less sure.
[[nodiscard]] Interval confidence_of(const Times& times);

/// Two events are no more exact than this.
inline constexpr double timer_resolution_ms = 0.00025;

/// Within 1% of each other, or within the timer's resolution.
[[nodiscard]] bool are_close(double a_ms, double b_ms);

/// Whether the medians are close, or the samples cannot tell them apart.
[[nodiscard]] bool is_tie(const Times& a, const Times& b);

}  // namespace spillway
