#include "engine/job/kernel_occupancy.hpp"

#include "engine/base/text.hpp"
#include "engine/device/launch_resources.hpp"
#include "engine/experiment/launch_limits.hpp"

namespace spillway {

KernelOccupancy occupancy_in(const Planning& planning, const Build& build, const Kernel& kernel) {
    if (!planning.config) return {.problem = planning.plan.error().message};
    const Arch& arch = build.options.arch;
    KernelOccupancy found{planning.config, occupancy_of(arch, kernel, *planning.config)};
    if (const auto fits = check_block_for(kernel, planning.config->block); !fits)
        found.problem = fits.error().message;
    else if (const auto problem =
                 why_block_does_not_fit(arch.capability, demand_of(kernel.resources, *planning.config)))
        found.problem = problem->cause + " " + problem->remedy;
    else if (!found.occupancy)
        found.problem = kernel.resources.is_lower_bound
                            ? "Its code could not be linked."
                            : fmt("The occupancy calculator does not know {}.", arch.name());
    for (const Field& field : planning.fields)
        if (field.guessed &&
            (field.key == "launch.shared" || (field.key == "launch.block" && !kernel.entry.required_block)))
            found.guesses.push_back(field);
    return found;
}

KernelOccupancy find_occupancy(CompilePool& pool, const Job& job, const Build& build, const Kernel& kernel,
                               const Outline& outline, const std::stop_token& stop) {
    Planning planning = plan_launch(job.experiment, {build, kernel, outline});
    if (!planning.config) planning = plan_job(pool, job, build, kernel, std::nullopt, stop).value_or(planning);
    return occupancy_in(planning, build, kernel);
}

}  // namespace spillway
