#pragma once

#include "app/cli/arguments.hpp"
#include "engine/results/results.hpp"
#include "gui/charts/chart_data.hpp"

namespace spillway::cli {

/// Needs no display.
[[nodiscard]] Result<> write_chart(const gui::ChartData& data, const fs::path& path);
[[nodiscard]] Result<> write_chart(const Results& results, const ChartArguments& arguments);

}  // namespace spillway::cli
