#pragma once

#include "engine/results/results.hpp"

/// What the verdict has to say of all that it could not establish.
namespace spillway {

/// Empty unless the replay is more than 5% and 0.5 µs off the program's own time.
[[nodiscard]] std::string replay_warning(const ReplayedCapture& replayed);

/// Sentences on a faster point that is withheld, on buffers and sources that were not checked, and on a replay that is
/// off. `named` is the point that the verdict names; null if it names none.
[[nodiscard]] std::vector<std::string> caveats_of(const Results& results, const Point* named);

}  // namespace spillway
