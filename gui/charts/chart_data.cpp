#include "gui/charts/chart_data.hpp"

#include <algorithm>

namespace spillway::gui {

Axis axis_for(Measure measure) {
    const auto ticks = [&] {
        if (measure == Measure::occupancy || measure == Measure::achieved_occupancy) return Ticks::percent;
        if (measure == Measure::cap || measure == Measure::registers || measure == Measure::block)
            return Ticks::powers_of_two;
        return measure >= Measure::stack ? Ticks::whole : Ticks::decimal;
    };
    return {axis_title(measure), ticks()};
}

bool ChartData::is_empty() const {
    if (heat_map)
        return std::ranges::none_of(heat_map->cells, [](const HeatCell& cell) { return cell.shade.has_value(); });
    return std::ranges::all_of(panels, [](const Panel& panel) { return panel.marks.empty(); });
}

}  // namespace spillway::gui
