#pragma once

#include "gui/charts/chart_data.hpp"

namespace spillway::gui {

/// GFLOP/s against FLOP a byte, under the GPU's measured roofs. The bytes are DRAM's if every point has those from
/// Nsight Compute, and else those that threads asked of global memory.
[[nodiscard]] ChartData roofline_chart(const Results& results);

}  // namespace spillway::gui
