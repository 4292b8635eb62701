#pragma once

#include "engine/device/occupancy.hpp"
#include "gui/charts/chart_data.hpp"

namespace spillway::gui {

/// The occupancy against registers, block size and shared memory, with a mark on the demand itself.
[[nodiscard]] ChartData occupancy_chart(int capability, const BlockDemand& demand);

}  // namespace spillway::gui
