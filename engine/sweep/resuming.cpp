#include "engine/sweep/resuming.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/experiment/variants.hpp"

namespace spillway {

bool can_resume(const Results& results) {
    if (results.is_search()) return results.gpu && !results.is_recorded && results.cancelled;
    return results.gpu && !results.is_recorded && !results.points.empty() &&
           (results.cancelled || std::ranges::contains(results.points, Status::not_launched, &Point::status));
}

Result<SweepRequest> resuming(SweepRequest request, std::shared_ptr<const Results> earlier) {
    const std::string budget = request.axes.typed.budget;
    const bool goes_further = earlier->is_search() && earlier->gpu && !budget.empty();
    if (!can_resume(*earlier) && !goes_further)
        return bad_input(
            fmt("There is nothing to resume: that sweep {}.", earlier->gpu ? "finished" : "launched nothing"));
    SPILLWAY_LET(gpu, request.gpu);
    if (gpu.name != earlier->gpu->name)
        return bad_input(fmt("That sweep ran on {}, and this GPU is {}. Choose the same kind, or sweep again.",
                             earlier->gpu->name, gpu.name));
    SPILLWAY_LET(experiment, parse_experiment(earlier->experiment, request.job.experiment.path));
    if (request.job.source.text != earlier->source.text ||
        request.job.source.edited_headers != earlier->source.edited_headers ||
        !launch_alike(request.job.experiment, experiment))
        return bad_input("The source or its launch has changed since that sweep. Sweep again.");

    request.job.options = earlier->options;
    for (const Point& point : earlier->points)
        if (!point.kernel.empty() && kernel_of_variant(experiment, point.configuration.variant).empty())
            request.job.kernel = point.kernel;
    request.axes = {};
    for (const Point& point : earlier->points)
        if (const auto& block = point.configuration.block; block && !std::ranges::contains(request.axes.blocks, *block))
            request.axes.blocks.push_back(*block);
    if (earlier->is_search()) {
        AxesText text = earlier->space->typed;
        if (goes_further) text.budget = budget;
        SPILLWAY_LET(axes, parse_axes(text, experiment, built_cap(earlier->options)));
        request.axes = std::move(axes);
        if (kernel_of_variant(experiment, earlier->default_point.value_or(Point{}).configuration.variant).empty())
            request.job.kernel = earlier->kernel;
    }
    if (!request.timeout_seconds) request.timeout_seconds = earlier->timing.timeout_seconds;
    request.cache = earlier->timing.cache;
    request.earlier = std::move(earlier);
    return request;
}

std::vector<Configuration> programs_in(const Results& earlier) {
    std::vector<Configuration> programs;
    for (const Point& point : earlier.points)
        if (!std::ranges::contains(programs, point.configuration.program()))
            programs.push_back(point.configuration.program());
    return programs;
}

std::vector<Configuration> points_in(const Results& earlier, const Configuration& series) {
    std::vector<Configuration> points;
    for (const Point& point : earlier.points)
        if (point.configuration.series() == series) points.push_back(point.configuration);
    return points;
}

std::optional<Outcome> outcome_in(const Results& earlier, const Point& point) {
    const auto found = std::ranges::find(earlier.points, point.configuration, &Point::configuration);
    if (found == earlier.points.end() || found->code_hash != point.code_hash || found->status == Status::not_launched ||
        (found->status == Status::ok && !found->times))
        return std::nullopt;
    return Outcome{.status = found->status,
                   .cause = found->cause,
                   .samples_ms = found->times ? found->times->samples_ms : std::vector<double>(),
                   .blocks_per_sm = found->driver_blocks_per_sm};
}

Results cut_short(Results results, const std::string& cause) {
    const auto cut = [&](Point& point) {
        if (std::exchange(point.is_pending, false)) point.cause = cause;
    };
    std::ranges::for_each(results.points, cut);
    if (results.default_point) cut(*results.default_point);
    results.cancelled = true;
    return results;
}

}  // namespace spillway
