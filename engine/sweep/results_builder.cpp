#include "engine/sweep/results_builder.hpp"

#include <ctime>
#include <utility>

#include "engine/base/text.hpp"
#include "engine/base/version.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/compile/flags.hpp"
#include "engine/results/spill_map.hpp"

namespace spillway {
namespace {

/// Whether the experiment file says that it need not compute what the first does.
bool has_different_output(const Series& series, const Series& first) {
    const auto is_checked = [](const Series& each) { return each.plan() == nullptr || each.plan()->checks_variants; };
    const bool is_same_variant = series.configuration.variant == first.configuration.variant &&
                                 series.configuration.defines == first.configuration.defines;
    return !is_same_variant && !(is_checked(series) && is_checked(first));
}

}  // namespace

Results describe_sweep(const Job& job, const SweepPlan& sweep_plan) {
    const auto usable =
        std::ranges::find_if(sweep_plan.series, [](const Series& series) { return series.kernel != nullptr; });
    const Series& first = usable == sweep_plan.series.end() ? sweep_plan.series.front() : *usable;
    Results results{.kernel = first.kernel != nullptr ? unique_name(*first.default_build, *first.kernel) : job.kernel,
                    .source = job.source,
                    .experiment = job.experiment.text,
                    .options = job.options,
                    .compiler_version = first.default_build->compiler_version,
                    .created = utc_now(),
                    .remarks = remarks_on(sweep_plan.series)};
    results.headers = hashes_of(job.source, local_headers(job.source, job.options.include_folders));
    results.options.cap.reset();
    results.options.compiler = first.default_build->compiler;
    if (results.options.compiler == Compiler::ptxas) results.remarks.emplace_back(fixed_ptx_note);
    if (first.configuration.variant.empty()) results.options.instance = first.default_build->options.instance;
    results.version = version();
    if (const auto& session = sweep_plan.session) {
        results.gpu = session->gpu;
        results.ceilings = cached_ceilings(session->gpu);
    } else {
        results.why_not_launched = session.error().message;
    }
    for (const Series& series : sweep_plan.series) {
        add_new(results.diagnostics, series.default_build->diagnostics);
        add_new(results.diagnostics, series.guard_notes);
        if (series.planning) add_new(results.guesses, guesses_in(series.planning->fields));
        const LaunchPlan* plan = series.plan();
        if (plan != nullptr) results.timing = plan->timing;
        if (plan != nullptr && plan->capture && !results.capture) results.capture = {*plan->capture};
    }
    return results;
}

Point pending_point(const Configuration& configuration, const Series& series, const SweepPlan& sweep_plan) {
    Point point{configuration};
    if (series.kernel != nullptr) point.kernel = unique_name(*series.default_build, *series.kernel);
    if (series.plan() != nullptr) point.work = series.plan()->work;
    point.has_different_output = has_different_output(series, sweep_plan.series.front());
    if (series.planning && series.planning->config) point.block = threads_in(series.planning->config->block);
    return point;
}

void record_resources(Point& point, const Result<const Kernel*>& kernel, const std::optional<LaunchConfig>& config) {
    if (kernel) {
        point.resources = (*kernel)->resources;
        point.code_hash = StoredHash::of(code_identity(point.build->cubin, **kernel));
        point.notes = cap_notes(*point.build, **kernel);
        point.overrides_attribute = overrides_attributes(*point.build, **kernel);
        add_new(point.notes, figure_notes(**kernel));
        if (config) point.occupancy = occupancy_of(point.build->options.arch, **kernel, *config);
    } else if (kernel.error().kind != ErrorKind::cancelled) {
        point.status = Status::compile_error;
        point.cause = kernel.error().message;
        point.is_pending = false;
    }
}

void note_code(const Results& results, Point& point, const Series& series) {
    const Configuration* first = point.same_as ? &results.points[*point.same_as].configuration : nullptr;
    if (point.configuration.cap != series.job.options.cap &&
        point.code_hash == StoredHash::of(code_identity(series.default_build->cubin, *series.kernel)))
        point.notes.push_back(fmt("No effect: the code is the same as {}.",
                                  built_cap(results.options) ? "the project builds" : "with no cap"));
    else if (first != nullptr && results.is_search())
        point.notes.push_back(fmt("The code and the launch are those of '{}'.", label_of(*first)));
    else if (first != nullptr)
        point.notes.push_back(fmt("The code is the same as with cap {}.", to_string(first->cap)));
    if (point.configuration.padding_bytes > 0)
        point.notes.emplace_back("Shared memory padding also leaves less L1 cache.");
}

void record_outcome(Results& results, Point& point, const Outcome& outcome) {
    point.is_pending = false;
    point.status = outcome.status;
    point.cause = outcome.cause;
    point.times = summarize(outcome.samples_ms);
    point.driver_blocks_per_sm = outcome.blocks_per_sm;
    add_new(results.remarks, outcome.remarks);
    if (outcome.timer_floor_ms) results.timer_floor_ms = outcome.timer_floor_ms;
    if (outcome.timer == Timer::cupti) results.timer = Timer::cupti;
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

void record_replay(Results& results, const LaunchPlan& plan, const Replayed& replayed) {
    const Outcome& outcome = replayed.outcome;
    results.timing.cache = replayed.cache;
    if (outcome.status == Status::ok)
        results.capture = {*plan.capture, summarize(outcome.samples_ms), outcome.reproduction};
}

void record_times(Point& point, const Result<Times>& times) {
    point.times = times ? std::optional(*times) : std::nullopt;
    if (times) return;
    point.status = status_of(times.error());
    point.cause = times.error().message;
}

void note_few_samples(Point& point) {
    const std::size_t count = point.status == Status::ok && point.times ? point.times->samples_ms.size() : 0;
    if (count == 1) point.notes.emplace_back("Much slower than the best, so timed once.");
    if (count > 1 && count < 5) point.notes.push_back(fmt("Slower than the best, so timed {} times.", count));
}

void note_poor_guess(Results& results) {
    if (workload_of(results) != WorkloadKind::guess) return;
    const auto any_point = [&](const auto& test) { return std::ranges::any_of(results.points, test); };
    const bool has_failed = any_point([](const Point& point) {
                                return point.status == Status::fault || point.status == Status::timeout;
                            }) &&
                            !has_times(results);
    const auto takes_time = [&](const Point& point) {
        constexpr double least_work_ms = 0.003;
        return point.times && point.times->median_ms > results.timer_floor_ms.value_or(0) + least_work_ms;
    };
    if (has_failed || (has_times(results) && !any_point(takes_time)))
        add_new(
            results.remarks,
            {fmt("The launch was a guess, and {}. For the real one, capture it from your program: 'spillway capture "
                 "-- PROGRAM', or Capture in the window.",
                 has_failed ? "it failed" : "it did almost no work")});
}

void map_spills(Results& results, const Toolchain& toolchain, const std::stop_token& stop) {
    auto uses = find_local_uses(toolchain, results.points, stop);
    for (std::size_t i = 0; i < uses.size(); ++i) results.points[i].local_uses = std::move(uses[i]);
}

std::string utc_now() {
    const std::time_t now = std::time(nullptr);
    std::tm parts{};
    std::string text(32, '\0');
    text.resize(std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts)));
    return text;
}

}  // namespace spillway
