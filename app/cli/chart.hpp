#pragma once

#include "app/cli/arguments.hpp"
#include "engine/sweep/results.hpp"

namespace spillway::cli {

/// Needs no display.
[[nodiscard]] Result<> write_chart(const Results& results, const ChartArguments& arguments);

}  // namespace spillway::cli
