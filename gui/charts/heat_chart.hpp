#pragma once

#include "gui/charts/chart_data.hpp"

namespace spillway::gui {

/// A column for each block, or for each cap if blocks were not swept, and a row for whatever else was.
[[nodiscard]] ChartData heat_chart(const Results& results, Measure measure);

}  // namespace spillway::gui
