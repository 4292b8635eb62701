#pragma once

#include "engine/results/results.hpp"
#include "gui/charts/chart_data.hpp"

namespace spillway::gui {

/// The rate of each candidate of an optimization against its occupancy.
[[nodiscard]] ChartData candidates_chart(const Results& results);

}  // namespace spillway::gui
