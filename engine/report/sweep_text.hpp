#pragma once

#include "engine/results/results.hpp"

namespace spillway {

/// What stands beside the verdict: the effect of occupancy alone, how rates were made, and the fastest point's flags.
[[nodiscard]] std::vector<std::string> conclusions_of(const Results& results);

/// The tables, those conclusions and the verdict, for a terminal.
[[nodiscard]] std::string sweep_text(const Results& results);

}  // namespace spillway
