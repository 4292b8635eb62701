#pragma once

#include <memory>

#include "engine/device/gpu.hpp"
#include "engine/experiment/launch_limits.hpp"
#include "engine/job/job.hpp"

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

[[nodiscard]] Result<std::string> compile_support(CompilePool& pool, const Gpu& gpu, const std::stop_token& stop);

[[nodiscard]] Result<Preparation> preparation_for(const Gpu& gpu, const std::string& support_cubin, const Build& build,
                                                  const LaunchPlan& plan);

class Launcher;

/// Makes the plan's buffers, set-up kernel and reference those of the launcher's next launches.
[[nodiscard]] Result<> prepare_launches(Launcher& launcher, const Gpu& gpu, const std::string& support_cubin,
                                        const Build& build, const LaunchPlan& plan);

}  // namespace spillway
