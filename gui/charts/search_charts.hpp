#pragma once

#include "gui/charts/sweep_chart.hpp"

/// The charts that explain a search.
namespace spillway::gui {

/// Each point's time in the order tried, and the best so far.
[[nodiscard]] ChartData progress_chart(const Results& results);

[[nodiscard]] ChartData importance_chart(const Results& results);

/// The best point for each pair of two parameters' values. Empty if fewer than two were varied.
[[nodiscard]] ChartData parameters_chart(const Results& results, const Axes& axes);

}  // namespace spillway::gui
