#include "gui/charts/axis_scale.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"

namespace spillway::gui {
namespace {

double round_step(Measure measure, double least) {
    if (measure == Measure::occupancy && least > 6.25) return 12.5 * std::exp2(std::ceil(std::log2(least / 12.5)));
    if (measure == Measure::cap || measure == Measure::registers)
        return std::exp2(std::max(0.0, std::ceil(std::log2(least))));
    if (measure >= Measure::stack) least = std::max(least, 1.0);  // bytes are whole
    const double power = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1, 2, 5})
        if (factor * power >= least) return factor * power;
    return 10 * power;
}

/// With as many decimals as it takes to tell one tick from the next.
std::string tick_label(double value, double step) {
    const bool needs_more_digits = std::abs(value) > 1000 * step && step < 1;
    return needs_more_digits ? fmt("{:.{}f}", value, static_cast<int>(std::ceil(-std::log10(step))))
                             : format_number(value);
}

}  // namespace

Interval full_range(const Panel& panel, bool horizontal) {
    double top = (horizontal ? panel.x : panel.y) == Measure::occupancy ? 100 : 0;
    for (const Mark& mark : panel.marks) {
        const auto& spread = horizontal ? mark.x_spread : mark.y_spread;
        top = std::max({top, horizontal ? mark.x : mark.y, spread ? spread->high : 0});
    }
    if (top <= 0) top = 1;
    return {horizontal ? 0 : -0.06 * top, (horizontal ? 1.08 : 1.14) * top};
}

std::vector<Tick> ticks_for(const Panel& panel, Measure measure, Interval range, int most) {
    const double step = round_step(measure, (range.high - range.low) / std::max(most, 2));
    const auto none = measure == Measure::cap ? panel.no_cap_at : std::nullopt;
    double last = std::min(range.high, measure == Measure::occupancy ? 100 : range.high);
    if (none) last = std::min(last, *none - (0.9 * step));
    std::vector<Tick> ticks;
    const double first = std::ceil(std::max(range.low, 0.0) / step);
    for (int i = 0; i < 100 && (first + i) * step <= last; ++i)
        ticks.push_back({(first + i) * step, tick_label((first + i) * step, step)});
    if (none && *none >= range.low && *none <= range.high) ticks.push_back({*none, "none"});
    return ticks;
}

}  // namespace spillway::gui
