#pragma once

#include "engine/sweep/sweep.hpp"
#include "engine/sweep/sweep_space.hpp"

namespace spillway {

/// `run_sweep` for a space of which only some points are tried. The source as written comes first and is the
/// reference. At the end the fastest few go through every check, and are timed in turn with it.
[[nodiscard]] Result<Results> run_search(CompilePool& pool, Launcher& launcher, const SweepRequest& request,
                                         const SweepSpace& space, const std::stop_token& stop,
                                         const SweepObserver& observer);

}  // namespace spillway
