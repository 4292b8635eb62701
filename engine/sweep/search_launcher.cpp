#include "engine/sweep/search_launcher.hpp"

#include "engine/base/text.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/experiment/launch_limits.hpp"
#include "engine/job/launching.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway {

const Series* SearchLauncher::reference_for(const Series& series) const {
    const auto found =
        std::ranges::find_if(references_, [&](const Series& other) { return share_reference(other, series); });
    return found == references_.end() ? nullptr : &*found;
}

std::string SearchLauncher::identity_of(const Series& series) const {
    const Series* reference = reference_for(series);
    if (reference == nullptr) return {};
    const Call& call = series.plan()->call;
    const LaunchConfig& config = call.config;
    std::string identity = fmt("{} {} {} {} {} {}", label_of(reference->configuration), to_string(config.grid),
                               to_string(config.block), to_string(config.cluster.value_or(Dim3{})), config.shared_bytes,
                               code_identity(series.default_build->cubin, *series.kernel));
    for (const Argument& argument : call.arguments) identity += argument.bytes;
    return identity;
}

Result<Outcome> SearchLauncher::try_launch(const Series& series, std::optional<double> best_ms) {
    SPILLWAY_TRY(series.planning->plan);
    const Build& build = *series.default_build;
    const LaunchPlan& plan = *series.plan();
    const LaunchConfig& config = *series.planning->config;
    SPILLWAY_TRY(check_block_for(*series.kernel, config.block));
    if (const auto occupancy = occupancy_of(build.options.arch, *series.kernel, config);
        occupancy && occupancy->blocks_per_sm == 0)
        return bad_input(describe(*occupancy));
    if (!sweep_plan_.gpu) return Outcome{.status = Status::not_launched};
    SPILLWAY_LET(launch, make_launch(build, plan.call));

    const Series* reference = reference_for(series);
    if (reference == nullptr || reference != prepared_) {
        const Series& first = reference != nullptr ? *reference : series;
        LaunchPlan of_first = *first.plan();
        if (reference != nullptr && !of_first.reference && !of_first.capture) of_first.reference = of_first.call;
        prepared_ = nullptr;
        SPILLWAY_TRY(
            prepare_launches(launcher_, *sweep_plan_.gpu, sweep_plan_.support_cubin, *first.default_build, of_first));
    }
    constexpr double far_behind = 1.3;
    constexpr double quick_ms = 0.5;
    const InitialSamples initial{best_ms < quick_ms ? 5 : 2,
                                 best_ms ? far_behind * *best_ms : std::numeric_limits<double>::max()};
    Outcome outcome = launcher_.launch({launch, plan.timing, plan.tolerance, initial}, stop_);
    prepared_ = reference == nullptr && outcome.status == Status::ok ? &references_.emplace_back(series) : reference;
    return outcome;
}

Outcome SearchLauncher::launch(const Series& series, std::optional<double> best_ms) {
    const auto outcome = try_launch(series, best_ms);
    return outcome ? *outcome : Outcome{.status = Status::invalid_launch, .cause = outcome.error().message};
}

}  // namespace spillway
