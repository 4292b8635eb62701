#include "engine/sweep/comparison.hpp"

#include <cmath>
#include <span>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

Change change_in(std::string name, std::optional<double> before, std::optional<double> after,
                 std::string (*format)(double)) {
    Change change{std::move(name), before.transform(format).value_or("?"), after.transform(format).value_or("?")};
    if (before && after && *before != *after)
        change.difference = (*after > *before ? "+" : "-") + format(std::abs(*after - *before));
    return change;
}

/// Fails if the sweep did not get as far as launching all its points.
Result<Results> finished(Result<Results> results, const Launcher& launcher) {
    if (const auto loss = launcher.loss()) return std::unexpected(*loss);
    SPILLWAY_TRY(results);
    if (results->cancelled) return cancelled();
    if (!results->gpu) return fail(ErrorKind::missing, results->why_not_launched);
    return results;
}

}  // namespace

std::vector<Change> changes_in_resources(const Inspection& before, const Inspection& after) {
    const Resources& a = before.kernel->resources;
    const Resources& b = after.kernel->resources;
    const auto dynamic = [](const Inspection& side) {
        return side.config.transform([](const LaunchConfig& config) { return config.shared_bytes; });
    };
    const auto fraction = [](const Inspection& side) {
        return side.occupancy.transform([](const Occupancy& known) { return known.fraction; });
    };
    std::vector changes{
        change_in("registers", a.registers, b.registers, format_number),
        change_in("stack frame", a.total_frame().stack_bytes, b.total_frame().stack_bytes, format_plain_bytes),
        change_in("spill stores", a.total_frame().spill_store_bytes, b.total_frame().spill_store_bytes,
                  format_plain_bytes),
        change_in("spill loads", a.total_frame().spill_load_bytes, b.total_frame().spill_load_bytes,
                  format_plain_bytes),
        change_in("static shared", a.shared_bytes, b.shared_bytes, format_plain_bytes),
        change_in("dynamic shared", dynamic(before), dynamic(after), format_plain_bytes),
        change_in("barriers", a.barriers, b.barriers, format_number),
        change_in("occupancy", fraction(before), fraction(after), format_percent)};
    for (Change& change : std::span(changes).first(5)) {  // those that linking adds to
        change.before = a.marked(change.before);
        change.after = b.marked(change.after);
        if (!change.difference.empty() && (a.is_lower_bound || b.is_lower_bound)) change.difference = "?";
    }
    return changes;
}

Change change_in_time(const std::optional<Times>& before, const std::optional<Times>& after) {
    const auto text = [](const std::optional<Times>& times) {
        return times ? format_number(times->median_ms) + " ms" : "not measured";
    };
    Change change{"time", text(before), text(after)};
    if (!before || !after) return change;
    const double ratio = (after->median_ms / before->median_ms) - 1;
    change.difference = (ratio < 0 ? "-" : "+") + format_percent(std::abs(ratio));
    if (is_tie(*before, *after)) change.difference += ", a tie";
    return change;
}

std::string describe(const std::vector<MixEntry>& mix, std::size_t most) {
    std::vector<std::string> parts;
    for (const auto& [kind, before, after] : mix)
        if (before != after && parts.size() <= most)
            parts.push_back(parts.size() < most ? fmt("{} {:+}", kind, after - before) : "...");
    return join(parts, ", ");
}

Result<std::array<TimedBuild, 2>> time_pair(CompilePool& pool, Launcher& launcher, const Job& first, const Job& second,
                                            const Gpu& gpu, const std::stop_token& stop) {
    SPILLWAY_LET(results, finished(run_pair(pool, launcher, first, second, gpu, stop), launcher));
    const auto timed = [](const Point& point) {
        return TimedBuild{point.times, point.status, point.status != Status::ok ? point.cause : point.not_checked};
    };
    return std::array{timed(results.points.at(0)), timed(results.points.at(1))};
}

Result<Results> measure_build(CompilePool& pool, Launcher& launcher, const Job& job, const Configuration& configuration,
                              const Gpu& gpu, const std::stop_token& stop) {
    Experiment unswept = job.experiment;
    std::erase_if(unswept.settings, [](const auto& setting) { return setting.first.starts_with("sweep."); });
    AxesText text{.caps = to_string(configuration.cap), .padding = PaddingSweep::off};
    text.variants.emplace(configuration.variant.empty() ? 0 : 1, configuration.variant);
    SPILLWAY_LET(axes, parse_axes(text, unswept));
    SPILLWAY_LET(results,
                 finished(run_sweep(pool, launcher,
                                    {.job = job, .axes = axes, .gpu = gpu, .is_thorough = true, .is_bare = true}, stop),
                          launcher));
    if (const Point& point = results.points.front(); point.status != Status::ok || !point.times)
        return fail(ErrorKind::failed, point.cause);
    return std::move(results);
}

}  // namespace spillway
