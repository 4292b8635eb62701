#include "engine/sweep/offer.hpp"

#include <algorithm>

#include "engine/base/shell.hpp"
#include "engine/base/text.hpp"
#include "engine/experiment/variants.hpp"

namespace spillway {
namespace {

std::vector<KernelEdit> edits_for(const Point& best) {
    const KernelEdit& own = best.recipe.edit;
    if (!best.recipe.cap) return own == KernelEdit{} ? std::vector<KernelEdit>() : std::vector{own};
    std::vector<KernelEdit> edits{
        {fmt("__maxnreg__({})", std::min(*best.recipe.cap, max_registers)), own.spills_to_shared}};
    if (best.block && best.occupancy)
        edits.push_back(
            {fmt("__launch_bounds__({}, {})", *best.block, best.occupancy->blocks_per_sm), own.spills_to_shared});
    return edits;
}

}  // namespace

std::optional<Offer> plain_offer(const Results& results) {
    const auto verdict = verdict_on(results);
    if (!verdict || verdict->leave_as_it_is) return std::nullopt;
    const Point& best = results.points[verdict->best];
    const auto job = job_of(results, best);
    if (!job) return std::nullopt;

    std::vector<std::string> flags;
    for (const Define& define : job->options.defines)
        if (!std::ranges::contains(results.options.defines, define))
            flags.push_back(shell_quoted("-D" + to_string({define})));
    const auto common = code_flags(results.options, Compiler::nvcc);
    // The flag alone loses to an attribute in the source.
    const bool overrides =
        std::ranges::any_of(best.notes, [](const std::string& note) { return note.starts_with("Overrides"); });
    for (const std::string& flag : code_flags(job->options, Compiler::nvcc))
        if (!std::ranges::contains(common, flag) && (overrides || !flag.contains("override-directive")))
            flags.push_back(flag);
    if (best.recipe.edit != KernelEdit{}) flags.clear();  // no flag does what that edit does
    const bool is_own_block = results.standing && results.standing->recipe.block == best.recipe.block;
    return Offer{join(flags, " "), is_own_block ? std::nullopt : best.recipe.block, job->kernel};
}

bool has_edits_to_try(const Results& results) {
    const auto best = best_point(results);
    return best && !edits_for(results.points[*best]).empty();
}

Result<Offer> measure_offer(CompilePool& pool, Launcher& launcher, const Results& results, const Gpu& gpu,
                            const std::stop_token& stop) {
    auto offer = plain_offer(results);
    if (!offer) return Offer{};
    const Point& best = results.points[*best_point(results)];
    SweepAxes axes{.caps = std::vector<Cap>{std::nullopt}, .edits = edits_for(best)};
    if (axes.edits.empty()) return *offer;

    Point unedited = best;
    unedited.recipe = {.variant = best.recipe.variant, .defines = best.recipe.defines, .block = best.recipe.block};
    SPILLWAY_LET(job, job_of(results, unedited));
    const auto race = run_sweep(pool, launcher,
                                {.job = job,
                                 .axes = axes,
                                 .gpu = gpu,
                                 .timeout_seconds = results.timing.timeout_seconds,
                                 .cache = results.timing.cache,
                                 .is_thorough = true,
                                 .is_bare = true},
                                stop);
    if (stop.stop_requested()) return cancelled();
    if (const auto loss = launcher.loss()) return std::unexpected(*loss);
    if (!race) offer->problem = race.error().message;
    if (!race) return *offer;

    const Point& plain = race->points.front();
    for (const Point& point : race->points) {
        if (point.status != Status::ok) offer->problem = fmt("With {}: {}", label_of(point.recipe), point.cause);
        if (&point == &plain || point.status != Status::ok || !plain.times) continue;
        const Gain gain = gain_of(*point.times, *plain.times);
        offer->edits.push_back({point.recipe.edit, point.resources->registers, gain,
                                gain.estimate > 0 && !is_tie(*point.times, *plain.times)});
    }
    std::ranges::sort(offer->edits, std::greater(), [](const TriedEdit& tried) { return tried.gain.estimate; });
    return *offer;
}

std::string describe(const Offer& offer) {
    if (const TriedEdit* best = offer.best_edit())
        return fmt("In the source, {} gives {} registers and measured {}.", to_string(best->edit), best->registers,
                   describe(best->gain, "without it"));
    if (offer.edits.empty()) return offer.problem;
    std::vector<std::string> tried;
    tried.reserve(offer.edits.size());
    for (const TriedEdit& each : offer.edits)
        tried.push_back(fmt("{} ({:+.1f}%)", to_string(each.edit), 100 * each.gain.estimate));
    return fmt("No edit of the source measured faster: {}.", join(tried, ", "));
}

}  // namespace spillway
