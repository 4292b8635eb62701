#pragma once

#include <string>

#include "engine/sweep/results.hpp"

namespace spillway::cli {

/// The table of points, the spill map if the sweep made one, and the summary.
[[nodiscard]] std::string sweep_text(const Results& results);

}  // namespace spillway::cli
