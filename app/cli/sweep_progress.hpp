#pragma once

#include "engine/sweep/sweep.hpp"

namespace spillway::cli {

/// Tells the sweep's size, then of each point once, as it finishes. Unless `out` is empty, keeps the launched points
/// there as they come, so that a sweep that is killed can be resumed.
[[nodiscard]] SweepObserver follow_sweep(const SweepRequest& request, const CompilePool& pool, const fs::path& out);

}  // namespace spillway::cli
