#pragma once

#include "gui/charts/chart_data.hpp"

namespace spillway::gui {

/// A column for each block, or for each cap if blocks were not swept, and a row for whatever else was.
[[nodiscard]] ChartData heat_chart(const Results& results, Measure measure);

/// With no place yet, and with the measure's value for its shade.
[[nodiscard]] HeatCell heat_cell(const Results& results, std::size_t point, std::optional<std::size_t> best,
                                 Measure measure);

/// Scales the cells' shades, and adds the words. `by` names the columns in the title.
[[nodiscard]] ChartData shaded_chart(const Results& results, HeatMap map, Measure measure, std::string_view by);

}  // namespace spillway::gui
