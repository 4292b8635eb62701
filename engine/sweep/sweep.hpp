#pragma once

#include "engine/job/job.hpp"
#include "engine/results/results.hpp"
#include "engine/results/results_change.hpp"
#include "engine/sweep/axes.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway {

struct SweepRequest {
    Job job;
    SweepAxes axes;
    Result<Gpu> gpu = fail(ErrorKind::missing, "Launches were turned off.");  // or why there are none
    std::optional<double> timeout_seconds;                                    // these two beat the experiment's
    std::optional<CacheMode> cache;
    bool is_thorough = false;  // every point is measured alike
    /// Only the points asked for are launched, and each gets every check. Nothing is counted.
    bool is_bare = false;
    bool maps_spills = false;  // at the end, since it takes a disassembly of each build that has a stack frame
    std::shared_ptr<const Results> earlier;  // an unfinished sweep, whose points these are; see resuming.hpp

    void override_timing(LaunchPlan& plan) const {
        plan.timing.timeout_seconds = timeout_seconds.value_or(plan.timing.timeout_seconds);
        plan.timing.cache = cache.value_or(plan.timing.cache);
        plan.matches_cache &= !cache;
    }
};

/// Called with each change, one call at a time, from any thread.
using SweepObserver = std::function<void(const ResultsChange&)>;

/// Compiles every point, as many at once as there are cores, and launches each as it becomes ready; those that
/// might be the fastest are then timed in turn. Whatever goes wrong with one point marks that point. Stopping, or
/// losing the connection, keeps the finished ones. An error means that there was no sweep.
[[nodiscard]] Result<Results> run_sweep(CompilePool& pool, Launcher& launcher, const SweepRequest& request,
                                        const std::stop_token& stop = {}, const SweepObserver& observer = {});

/// Sweeps just the two jobs, each with its own cap, and times them in turn. The first is the other's reference, where
/// they have the same inputs.
[[nodiscard]] Result<Results> run_pair(CompilePool& pool, Launcher& launcher, const Job& first, const Job& second,
                                       const Gpu& gpu, const std::stop_token& stop);

}  // namespace spillway
