#include "engine/job/launching.hpp"

#include <cmath>

#include "engine/base/text.hpp"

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

Result<Preparation> preparation_for(const GpuSession& session, const Build& build, const LaunchPlan& plan) {
    Preparation preparation = session.preparation_of(plan.workload);
    preparation.timeout_seconds = plan.timing.timeout_seconds;
    preparation.tolerance = plan.tolerance;
    if (plan.setup) {
        SPILLWAY_LET(launch, make_launch(build, *plan.setup));
        preparation.setup = launch;
    }
    return preparation;
}

Result<> prepare_launches(Launcher& launcher, const GpuSession& session, const Build& build, const LaunchPlan& plan,
                          std::optional<Launch> reference) {
    SPILLWAY_LET(preparation, preparation_for(session, build, plan));
    if (plan.reference) {
        SPILLWAY_LET(launch, make_launch(build, *plan.reference));
        reference = launch;
    }
    launcher.prepare(std::move(preparation), std::move(reference).transform([&](Launch launch) {
        return Trial{std::move(launch), plan.timing, plan.tolerance};
    }));
    return {};
}

Replayed replay_original(Launcher& launcher, OriginalTrial trial, std::optional<double> program_ms,
                         const std::stop_token& stop) {
    // Where the two states hardly differ, the same one is to be chosen every time.
    constexpr double margin = 0.01;
    const auto distance = [&](Outcome outcome) {
        std::vector<double>& samples = outcome.samples_ms;
        std::ranges::sort(samples);
        return samples.empty() ? HUGE_VAL : std::abs((samples[samples.size() / 2] / *program_ms) - 1);
    };
    if (program_ms) trial.timing.cache = CacheMode::flushed;
    Replayed first{launcher.launch(trial, stop), trial.timing.cache};
    if (!program_ms || first.outcome.status != Status::ok || distance(first.outcome) <= margin) return first;
    trial.timing.cache = CacheMode::warm;
    const Replayed warm{launcher.launch(trial, stop), CacheMode::warm};
    return distance(warm.outcome) + margin < distance(first.outcome) ? warm : first;
}

}  // namespace spillway
