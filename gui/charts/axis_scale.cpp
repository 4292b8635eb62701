#include "gui/charts/axis_scale.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"

namespace spillway::gui {
namespace {

double round_step(Ticks ticks, double least) {
    if (ticks == Ticks::percent && least > 6.25) return 12.5 * std::exp2(std::ceil(std::log2(least / 12.5)));
    if (ticks == Ticks::powers_of_two) return std::exp2(std::max(0.0, std::ceil(std::log2(least))));
    if (ticks == Ticks::logarithmic) return std::ceil(least);
    if (ticks == Ticks::whole) least = std::max(least, 1.0);
    const double power = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1, 2, 5})
        if (factor * power >= least) return factor * power;
    return 10 * power;
}

/// For a logarithmic axis that is too short for powers of ten alone.
std::vector<Tick> ticks_within_decades(Interval range) {
    const auto factors =
        range.high - range.low < 1.2 ? std::vector{1.0, 1.5, 2.0, 3.0, 5.0, 7.0} : std::vector{1.0, 2.0, 5.0};
    std::vector<Tick> ticks;
    for (int decade = 0; decade < 4; ++decade)
        for (const double factor : factors) {
            const double value = std::floor(range.low) + decade + std::log10(factor);
            if (value >= range.low && value <= range.high) ticks.push_back({value, format_number(std::pow(10, value))});
        }
    return ticks;
}

/// With as many decimals as it takes to tell one tick from the next.
std::string tick_label(double value, double step) {
    const bool needs_more_digits = std::abs(value) > 1000 * step && step < 1;
    return needs_more_digits ? fmt("{:.{}f}", value, static_cast<int>(std::ceil(-std::log10(step))))
                             : format_number(value);
}

}  // namespace

Interval full_range(const Panel& panel, bool horizontal) {
    const Axis& axis = horizontal ? panel.x : panel.y;
    std::vector<double> values;
    for (const Mark& mark : panel.marks) {
        values.push_back(horizontal ? mark.x : mark.y);
        if (const auto& spread = horizontal ? mark.x_spread : mark.y_spread) values.push_back(spread->high);
    }
    for (const Curve& curve : panel.curves)
        for (const auto& [x, y] : curve.points) values.push_back(horizontal ? x : y);
    if (axis.ticks == Ticks::logarithmic && !values.empty())
        return {std::ranges::min(values) - 0.1, std::ranges::max(values) + 0.25};
    values.push_back(axis.ticks == Ticks::percent ? 100 : 0);
    const double top = std::ranges::max(values) > 0 ? std::ranges::max(values) : 1;
    return {horizontal ? 0 : -0.06 * top, (horizontal ? 1.08 : 1.14) * top};
}

std::vector<Tick> ticks_for(const Axis& axis, Interval range, int most) {
    const double step = round_step(axis.ticks, (range.high - range.low) / std::max(most, 2));
    const bool is_logarithmic = axis.ticks == Ticks::logarithmic;
    const auto& none = axis.no_cap_at;
    double last = std::min(range.high, axis.ticks == Ticks::percent ? 100 : range.high);
    if (none) last = std::min(last, *none - std::max(step, 1.2 * (range.high - range.low) / std::max(most, 2)));

    if (is_logarithmic && range.high - range.low < 2.5) return ticks_within_decades(range);

    std::vector<Tick> ticks;
    const double first = std::ceil((is_logarithmic ? range.low : std::max(range.low, 0.0)) / step);
    for (int i = 0; i < 100 && (first + i) * step <= last; ++i) {
        const double value = (first + i) * step;
        ticks.push_back({value, is_logarithmic ? format_number(std::pow(10, value)) : tick_label(value, step)});
    }
    if (none && *none >= range.low && *none <= range.high) ticks.push_back({*none, "none"});
    return ticks;
}

}  // namespace spillway::gui
