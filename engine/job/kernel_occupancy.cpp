#include "engine/job/kernel_occupancy.hpp"

#include "engine/base/text.hpp"
#include "engine/device/launch_resources.hpp"
#include "engine/experiment/launch_limits.hpp"
#include "engine/experiment/own_launch.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {

namespace {

KernelOccupancy occupancy_with(const LaunchConfig& config, const Subject& subject) {
    const Kernel& kernel = subject.kernel;
    const Arch& arch = subject.build.options.arch;
    KernelOccupancy found{config, occupancy_of(arch, kernel, config)};
    if (const auto fits = check_block_for(kernel, config.block); !fits)
        found.problem = fits.error().message;
    else if (const auto problem = why_block_does_not_fit(arch.capability, demand_of(kernel.resources, config)))
        found.problem = problem->cause + " " + problem->remedy;
    else if (!found.occupancy)
        found.problem = kernel.resources.is_lower_bound
                            ? "Its code could not be linked."
                            : fmt("The occupancy calculator does not know {}.", arch.name());
    return found;
}

/// Where the source tells the block of every launch, nothing is guessed.
KernelOccupancy in_own_launches(const KernelOccupancy& planned, const Subject& subject) {
    const auto guessed_block = std::ranges::find(planned.guesses, "launch.block", &Field::key);
    const bool guesses_block = guessed_block != planned.guesses.end();
    const bool guesses_shared = std::ranges::contains(planned.guesses, "launch.shared", &Field::key);
    std::optional<KernelOccupancy> worst;
    bool knows_blocks = true;
    for (const auto& [block, shared_bytes] : known_launches(subject)) {
        LaunchConfig config = *planned.config;
        if (!guesses_block && block && block->volume() != config.block.volume()) return planned;
        knows_blocks &= block || !guesses_block;
        config.block = block.value_or(config.block);
        if (guesses_shared || !subject.kernel.entry.dynamic_shared) config.shared_bytes = shared_bytes;
        const KernelOccupancy own = occupancy_with(config, subject);
        if (!own.occupancy || !check_block_for(subject.kernel, config.block)) return planned;
        if (!worst || own.occupancy->fraction < worst->occupancy->fraction) worst = own;
    }
    if (!worst) return planned;
    if (!knows_blocks) worst->guesses = {*guessed_block};
    worst->block_is_guessed = !knows_blocks;
    worst->is_from_own_launches = guesses_block;
    return *worst;
}

}  // namespace

KernelOccupancy occupancy_in(const Planning& planning, const Job& job, const Subject& subject, const KernelUses& uses) {
    const Kernel& kernel = subject.kernel;
    KernelOccupancy found = planning.config ? occupancy_with(*planning.config, subject)
                                            : KernelOccupancy{.problem = planning.plan.error().message};
    found.block_is_guessed = !job.experiment.has_block() && !kernel.entry.required_block;
    if (!planning.config) return found;
    for (const Field& field : planning.fields)
        if (field.guessed &&
            (field.key == "launch.shared" || (field.key == "launch.block" && !kernel.entry.required_block)))
            found.guesses.push_back(field);
    return !found.guesses.empty() && uses.are_all_launches_read(unqualified_name(kernel.name))
               ? in_own_launches(found, subject)
               : found;
}

KernelOccupancy find_occupancy(CompilePool& pool, const Job& job, const Subject& subject, const KernelUses& uses,
                               const std::stop_token& stop) {
    Planning planning = plan_launch(job.experiment, subject);
    if (!planning.config)
        planning = plan_job(pool, job, subject.build, subject.kernel, std::nullopt, stop).value_or(planning);
    return occupancy_in(planning, job, subject, uses);
}

}  // namespace spillway
