#include "engine/sweep/bookkeeping.hpp"

#include <ctime>
#include <utility>

#include "engine/base/text.hpp"
#include "engine/compile/flags.hpp"
#include "engine/sweep/launching.hpp"

namespace spillway {
namespace {

std::string utc_now() {
    const std::time_t now = std::time(nullptr);
    std::tm parts{};
    std::string text(32, '\0');
    text.resize(std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts)));
    return text;
}

/// Whether the experiment file says that it need not compute what the first does.
bool is_apart(const Series& series, const Series& first) {
    const auto is_checked = [](const Series& each) { return each.plan() == nullptr || each.plan()->checks_variants; };
    const bool is_same_variant =
        series.recipe.variant == first.recipe.variant && series.recipe.defines == first.recipe.defines;
    return !is_same_variant && !(is_checked(series) && is_checked(first));
}

/// Takes a point out of the list. The first that had the same code stands for the others in its place.
void erase_point(std::vector<Point>& points, std::size_t index) {
    std::optional<std::size_t> heir;
    for (std::size_t i = 0; i < points.size(); ++i)
        if (points[i].same_as == index) points[i].same_as = heir ? heir : std::exchange(heir, i);
    points.erase(points.begin() + static_cast<std::ptrdiff_t>(index));
    for (Point& point : points)
        if (point.same_as > index) --*point.same_as;
}

}  // namespace

Results describe_sweep(const Job& job, const Groundwork& ground) {
    const auto sound =
        std::ranges::find_if(ground.series, [](const Series& series) { return series.kernel != nullptr; });
    const Series& first = sound == ground.series.end() ? ground.series.front() : *sound;
    Results results{.kernel = first.kernel != nullptr ? unique_name(*first.natural, *first.kernel) : job.kernel,
                    .source = job.source,
                    .experiment = job.experiment.text,
                    .options = job.options,
                    .compiler_version = first.natural->compiler_version,
                    .created = utc_now(),
                    .remarks = remarks_on(ground.series)};
    results.headers = prints_of(job.source, local_headers(job.source, job.options.include_folders));
    results.options.cap.reset();
    results.options.compiler = first.natural->compiler;
    if (first.recipe.variant.empty()) results.options.instance = first.natural->options.instance;
    if (ground.gpu) results.ceilings = cached_ceilings(*ground.gpu);
    if (ground.gpu)
        results.gpu = *ground.gpu;
    else
        results.why_not_launched = ground.gpu.error().message;
    for (const Series& series : ground.series) {
        add_new(results.diagnostics, series.natural->diagnostics);
        add_new(results.diagnostics, series.guard_notes);
        if (series.planning) add_new(results.guesses, guesses_in(series.planning->fields));
        if (const LaunchPlan* plan = series.plan()) results.timing = plan->timing;
    }
    return results;
}

Point pending_point(const Recipe& recipe, const Series& series, const Groundwork& ground) {
    Point point{recipe};
    if (series.kernel != nullptr) point.kernel = unique_name(*series.natural, *series.kernel);
    if (series.plan() != nullptr) point.work = series.plan()->work;
    point.is_apart = is_apart(series, ground.series.front());
    if (series.planning && series.planning->shape) point.block = threads_in(series.planning->shape->block);
    return point;
}

void record_counts(Point& point, const Result<const Kernel*>& kernel, const std::optional<Shape>& shape) {
    if (kernel) {
        point.resources = (*kernel)->resources;
        point.notes = cap_notes(*point.build, **kernel);
        add_new(point.notes, figure_notes(**kernel));
        if (shape) point.occupancy = occupancy_of(point.build->options.arch, **kernel, *shape);
    } else if (kernel.error().kind != ErrorKind::cancelled) {
        point.status = Status::compile_error;
        point.cause = kernel.error().message;
        point.is_pending = false;
    }
}

void note_code(const Results& results, Point& point, bool has_no_effect) {
    if (has_no_effect)
        point.notes.push_back(fmt("No effect: the code is the same as {}.",
                                  built_cap(results.options) ? "the project builds" : "with no cap"));
    else if (point.same_as)
        point.notes.push_back(
            fmt("The code is the same as with cap {}.", to_string(results.points[*point.same_as].recipe.cap)));
    if (point.recipe.padding_bytes > 0) point.notes.emplace_back("Unused shared memory also leaves less L1 cache.");
}

void record_outcome(Results& results, Point& point, const Outcome& outcome) {
    point.is_pending = false;
    point.status = outcome.status;
    point.cause = outcome.cause;
    point.times = summarize(outcome.samples_ms);
    point.driver_blocks_per_sm = outcome.blocks_per_sm;
    add_new(results.remarks, outcome.remarks);
    if (outcome.timer_floor_ms) results.timer_floor_ms = outcome.timer_floor_ms;
    if (results.printed.empty()) results.printed = outcome.printed;

    // The driver has the last word, as it does after linking relocatable code.
    auto& occupancy = point.occupancy;
    if (!occupancy || !outcome.blocks_per_sm || occupancy->blocks_per_sm == *outcome.blocks_per_sm) return;
    const int calculated = occupancy->blocks_per_sm;
    point.notes.push_back(
        fmt("The driver fits {} blocks on a multiprocessor where Spillway calculated {}; the occupancy is the "
            "driver's.",
            *outcome.blocks_per_sm, calculated));
    if (calculated == 0) return occupancy.reset();
    occupancy->blocks_per_sm = *outcome.blocks_per_sm;
    occupancy->warps_per_sm = occupancy->warps_per_sm / calculated * occupancy->blocks_per_sm;
    occupancy->fraction = occupancy->fraction / calculated * occupancy->blocks_per_sm;
}

void record_times(Results& results, std::size_t index, const Result<Times>& times) {
    for (std::size_t i = 0; i < results.points.size(); ++i) {
        Point& point = results.points[i];
        if (i != index && point.same_as != index) continue;
        point.times = times ? std::optional(*times) : std::nullopt;
        if (times) continue;
        point.status = status_of(times.error());
        point.cause = times.error().message;
    }
}

void note_few_samples(Point& point) {
    const std::size_t count = point.status == Status::ok && point.times ? point.times->samples_ms.size() : 0;
    if (count == 1) point.notes.emplace_back("Far behind: timed once.");
    if (count > 1 && count < 5) point.notes.push_back(fmt("Out of the running: timed {} times.", count));
}

Results published(Results results, const Groundwork& ground) {
    const auto standing = std::ranges::find(results.points, ground.standing, &Point::recipe);
    if (standing == results.points.end() || !results.gpu) return results;
    results.standing = *standing;
    results.standing->same_as.reset();
    if (ground.standing_is_extra) erase_point(results.points, standing - results.points.begin());
    return results;
}

}  // namespace spillway
