#include "engine/job/launching.hpp"

#include "engine/base/text.hpp"
#include "engine/launch/support_kernels.hpp"
#include "engine/worker/compile_pool.hpp"
#include "engine/worker/launcher.hpp"
#include "engine/worker/own_kernels.hpp"

namespace spillway {

Subject subject_for(const Build& build, const Kernel& kernel, const Outline& outline, const Interface& interface,
                    const std::optional<Target>& target) {
    Subject subject{build, kernel, outline, &interface};
    if (target) {
        subject.free_memory_bytes = target->free_memory_bytes.value_or(target->gpu.memory_bytes);
        subject.multiprocessors = target->gpu.multiprocessors;
    }
    return subject;
}

Result<Planning> plan_job(CompilePool& pool, const Job& job, const Build& build, const Kernel& kernel,
                          const std::optional<Target>& target, const std::stop_token& stop) {
    SPILLWAY_LET(interface, pool.describe(job.source, build, stop));
    const Outline outline = outline_of(job.source, job.options.include_folders);
    return plan_launch(job.experiment, subject_for(build, kernel, outline, interface, target));
}

std::optional<Occupancy> occupancy_of(const Arch& arch, const Kernel& kernel, const LaunchConfig& config) {
    if (!check_block_for(kernel, config.block)) return Occupancy{.limiters = {Limiter::warps}};
    return occupancy_of(arch, kernel.resources, config);
}

Result<> check_runs_on(const Gpu& gpu, const Build& build) {
    const Arch& arch = build.options.arch;
    if (!arch.runs_on(gpu.capability))
        return fail(ErrorKind::missing, fmt("Code for {} does not run on the {}. Choose sm_{} to launch.", arch.name(),
                                            gpu.name, gpu.capability));
    return check_driver(gpu, build.compiler_version);
}

Result<Launch> make_launch(const Build& build, const Call& call) {
    SPILLWAY_LET(kernel, find_kernel(build, call.kernel));
    SPILLWAY_TRY(check_launch(build, *kernel, call.config));
    return Launch{build.cubin, kernel->symbol, call};
}

Result<std::string> compile_support(CompilePool& pool, const Gpu& gpu, const std::stop_token& stop) {
    return compile_own_kernels(pool, support_kernels(), gpu, stop);
}

Result<Preparation> preparation_for(const Gpu& gpu, const std::string& support_cubin, const Build& build,
                                    const LaunchPlan& plan) {
    Preparation preparation{gpu.index,     support_cubin, plan.workload, std::nullopt, plan.timing.timeout_seconds,
                            plan.tolerance};
    if (plan.setup) {
        SPILLWAY_LET(launch, make_launch(build, *plan.setup));
        preparation.setup = launch;
    }
    return preparation;
}

Result<> prepare_launches(Launcher& launcher, const Gpu& gpu, const std::string& support_cubin, const Build& build,
                          const LaunchPlan& plan) {
    SPILLWAY_LET(preparation, preparation_for(gpu, support_cubin, build, plan));
    std::optional<Trial> reference;
    if (plan.reference) {
        SPILLWAY_LET(launch, make_launch(build, *plan.reference));
        reference = Trial{launch, plan.timing, plan.tolerance};
    }
    launcher.prepare(std::move(preparation), std::move(reference));
    return {};
}

}  // namespace spillway
