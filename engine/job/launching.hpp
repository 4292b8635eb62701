#pragma once

#include <memory>

#include "engine/device/gpu.hpp"
#include "engine/experiment/launch_limits.hpp"
#include "engine/job/job.hpp"
#include "engine/worker/gpu_session.hpp"

namespace spillway {

/// The GPU that launches will go to.
struct Target {
    Gpu gpu;
    std::optional<std::uint64_t> free_memory_bytes;
};

[[nodiscard]] Subject subject_for(const Build& build, const Kernel& kernel, const Outline& outline,
                                  const Interface& interface, const std::optional<Target>& target);

/// Plans a launch of one of the build's kernels. That takes a debug compile, for the parameters.
[[nodiscard]] Result<Planning> plan_job(CompilePool& pool, const Job& job, const Build& build, const Kernel& kernel,
                                        const std::optional<Target>& target, const std::stop_token& stop);

/// Not one block fits if the kernel's own bounds forbid it.
[[nodiscard]] std::optional<Occupancy> occupancy_of(const Arch& arch, const Kernel& kernel, const LaunchConfig& config);

/// Says why this build cannot run on the GPU, if it cannot.
[[nodiscard]] Result<> check_runs_on(const Gpu& gpu, const Build& build);

/// The call of the build's kernel that the plan describes.
[[nodiscard]] Result<Launch> make_launch(const Build& build, const Call& call);

[[nodiscard]] inline Target target_of(const GpuSession& session) {
    return {session.gpu, session.free_memory_bytes};
}

[[nodiscard]] Result<Preparation> preparation_for(const GpuSession& session, const Build& build,
                                                  const LaunchPlan& plan);

/// Makes the plan's buffers and set-up kernel those of the launcher's next launches. Their reference is the plan's own,
/// or else `reference`, or else the first of them to succeed.
[[nodiscard]] Result<> prepare_launches(Launcher& launcher, const GpuSession& session, const Build& build,
                                        const LaunchPlan& plan, std::optional<Launch> reference = {});

struct Replayed {
    Outcome outcome;
    CacheMode cache = CacheMode::flushed;
};

/// Checks and times the captured cubin, for which the launcher must be prepared. With a `program_ms`, that is in the
/// cache state in which its time comes closest to that.
[[nodiscard]] Replayed replay_original(Launcher& launcher, OriginalTrial trial, std::optional<double> program_ms,
                                       const std::stop_token& stop);

}  // namespace spillway
