#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "engine/instrument/counts.hpp"
#include "engine/job/inspection.hpp"
#include "engine/profile/findings.hpp"
#include "engine/results/results.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway {

/// What the sweep measured for that point, and for the one of its series with the most registers that has more
/// occupancy.
[[nodiscard]] std::optional<MeasuredStep> measured_step(const Results& results, const Point& point);

/// "137,438,953,472 FLOP (single); ...", and what was not understood.
[[nodiscard]] std::string describe(const Counts& counts);

/// Adds the roofs of the results' GPU: from the cache, or else measured.
[[nodiscard]] Result<> add_ceilings(CompilePool& pool, Launcher& launcher, Results& results, const Gpu& gpu,
                                    const std::stop_token& stop);

/// Launches each point that passed once more, under Nsight Compute, for its achieved occupancy and DRAM traffic.
[[nodiscard]] Result<> add_hardware_counts(CompilePool& pool, const std::vector<std::string>& launch_worker,
                                           Results& results, const Gpu& gpu, const std::stop_token& stop);

inline constexpr std::size_t max_profiled_points = 40;

/// Samples the source as written and each point that passed and has no padding, or the fastest of them if they are more
/// than that limit.
[[nodiscard]] Result<> add_time_profiles(CompilePool& pool, Launcher& launcher, Results& results, const Gpu& gpu,
                                         const std::stop_token& stop);

}  // namespace spillway
