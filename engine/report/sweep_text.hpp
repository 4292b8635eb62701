#pragma once

#include "engine/results/results.hpp"

namespace spillway {

/// What stands beside the verdict: the effect of occupancy alone, how rates were made, and the fastest point's flags.
[[nodiscard]] std::vector<std::string> conclusions_of(const Results& results);

/// The tables, those conclusions and the verdict, for a terminal.
[[nodiscard]] std::string sweep_text(const Results& results);

/// What was guessed, what failed and what a launch printed, and the verdict.
[[nodiscard]] std::string sweep_log(const Results& results);
[[nodiscard]] std::string describe_printed(const std::string& printed);

}  // namespace spillway
