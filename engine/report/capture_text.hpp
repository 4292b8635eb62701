#pragma once

#include "engine/results/json.hpp"
#include "engine/results/results.hpp"
#include "engine/table/table.hpp"

namespace spillway {

/// The captured cubin's time, beside its time in the program.
[[nodiscard]] std::string describe(const ReplayedCapture& replayed);

/// The same, and how the source as written compares. Empty without a capture.
[[nodiscard]] std::string against_the_capture(const Results& results);

}  // namespace spillway
