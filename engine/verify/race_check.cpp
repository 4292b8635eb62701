#include "engine/verify/race_check.hpp"

#include "engine/base/text.hpp"
#include "engine/instrument/bounds_copy.hpp"
#include "engine/profile/assembly.hpp"
#include "engine/worker/sanitizer.hpp"

namespace spillway {

Result<RaceOutcome> find_races(const Toolchain& toolchain, Launcher& launcher, const GpuSession& session,
                               const Build& build, const LaunchPlan& plan, const Call& call,
                               const std::stop_token& stop) {
    SPILLWAY_LET(kernel, find_kernel(build, call.kernel));
    SPILLWAY_LET(ptx, keep_few_blocks(build, *kernel, race_checked_blocks));
    SPILLWAY_LET(image,
                 assemble_copy(toolchain, build, *kernel, ptx, registers_for_copy(build, *kernel, call.config), stop));
    SPILLWAY_LET(preparation, preparation_for(session, build, plan));
    return launcher.check(RaceTrial{std::move(preparation), kernel->symbol,
                                    Launch{std::move(image), kernel->symbol, call}, toolchain.root},
                          stop);
}

Result<RaceOutcome> find_captured_races(const Toolchain& toolchain, Launcher& launcher, const GpuSession& session,
                                        const LaunchPlan& plan, const std::stop_token& stop) {
    return launcher.check(
        RaceTrial{session.preparation_of(plan.workload), plan.capture->symbol, std::nullopt, toolchain.root}, stop);
}

Judgement judge_races(const Result<RaceOutcome>& own, const std::function<Result<RaceOutcome>()>& of_reference) {
    if (!own) return Judgement::not_checked("It could not be checked for races. " + own.error().message);
    if (!own->is_installed)
        return Judgement::not_needed().with(
            {"Shared memory was not checked for races, as compute-sanitizer is not on the GPU's machine. Install the "
             "toolkit's cuda-sanitizer-api package there."});
    if (own->worst == Hazard::none) return Judgement::passed();
    const std::string race = fmt("compute-sanitizer finds a race in shared memory between {}.", own->accesses);
    const auto reference = of_reference();
    if (!reference)
        return Judgement::not_checked(
            fmt("{} Whether the reference has it too is not known. {}", race, reference.error().message));
    if (reference->worst < own->worst)
        return Judgement::failed(Status::fault,
                                 fmt("{} The reference has no such race. Is a {} missing?", race,
                                     own->worst == Hazard::within_warp ? "__syncwarp()" : "__syncthreads()"));
    const std::string finding =
        fmt("compute-sanitizer finds a race in the reference too, between {}.", reference->accesses);
    // Old code often relies on a warp's threads moving together. A race between warps could hide a new one.
    if (own->worst == Hazard::within_warp) return Judgement::not_needed().with({finding});
    return Judgement::not_checked(race + " The reference has one too, so a new race cannot be told from the old.")
        .with({finding});
}

}  // namespace spillway
