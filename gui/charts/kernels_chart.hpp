#pragma once

#include "engine/project/kernel_list.hpp"
#include "gui/charts/chart_data.hpp"

namespace spillway::gui {

/// Registers against occupancy. A mark's one point is its place among the spots.
[[nodiscard]] ChartData kernels_chart(const std::vector<KernelSpot>& spots);

}  // namespace spillway::gui
