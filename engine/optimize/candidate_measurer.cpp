#include "engine/optimize/candidate_measurer.hpp"

#include "engine/base/text.hpp"
#include "engine/sweep/adaptive_sampler.hpp"
#include "engine/sweep/results_builder.hpp"

namespace spillway {

namespace {

Results empty_search(const Job& job, const SweepPlan& sweep_plan) {
    Results results = describe_sweep(job, sweep_plan);
    results.space = {.is_searched = true};
    return results;
}

}  // namespace

CandidateMeasurer::CandidateMeasurer(const Toolchain& toolchain, Launcher& launcher, SweepRequest request,
                                     SweepPlan sweep_plan, SweepObserver observer, const std::stop_token& stop)
    : launcher_(launcher),
      stop_(stop),
      request_(std::move(request)),
      sweep_plan_(std::move(sweep_plan)),
      observer_(std::move(observer)),
      results_(empty_search(request_.job, sweep_plan_), observer_),
      measurer_(toolchain, launcher, request_, sweep_plan_, results_, stop) {}

Entry CandidateMeasurer::add(const Series& series) {
    Configuration configuration = series.configuration;
    configuration.cap = series.job.options.cap;
    Point point = pending_point(configuration, series, sweep_plan_);
    point.build = series.default_build;
    record_resources(point, series.kernel, series.planning->config);
    const std::size_t index = results_.now().points.size();
    results_.change_whole([&](Results& results) {
        results.points.push_back(std::move(point));
        record_count(results, {&index, 1}, count_);
    });
    return {index, &series};
}

Entry CandidateMeasurer::add(const BuiltCandidate& candidate, std::optional<double> tolerance) {
    Series& series = series_.emplace_back(own_series());
    series.configuration.variant = fmt("{}: {}", series_.size(), candidate.label);
    series.default_build = candidate.build;
    series.kernel = candidate.kernel;
    LaunchPlan& plan = *series.planning->plan;
    if (const std::uint32_t blocks = plan.call.config.grid.x; candidate.draft.coarsening > 1)
        plan.call.arguments.emplace_back(std::string(reinterpret_cast<const char*>(&blocks), sizeof blocks));
    plan.call.kernel = candidate.kernel->signature;
    series.planning->config = plan.call.config = config_for(candidate.draft, plan.call.config);
    if (tolerance) plan.tolerance = tolerance;
    return add(series);
}

Result<> CandidateMeasurer::measure_own() {
    const Entry own = add(own_series());
    results_.set_default_point(own.index, false);
    measurer_.prefetch_checks(own);
    measurer_.measure(own, initial_samples_for({}, std::nullopt));
    if (stop_.stop_requested()) return cancelled();
    const Point& first = point(own.index);
    if (first.status != Status::ok || !first.times)
        return fail(ErrorKind::failed,
                    "The source as written does not replay, so no edit of it can be checked. " + first.cause);
    if (!first.unchecked.empty() && std::ranges::all_of(own_series().plan()->workload.buffers, &Buffer::checked))
        return fail(ErrorKind::failed, first.not_checked);
    best_ms_ = first.times->median_ms;
    return {};
}

Result<Counts> CandidateMeasurer::count(const CountingCopy& copy) {
    const Series& own = own_series();
    SPILLWAY_TRY(measurer_.prepare_for(own));
    SPILLWAY_LET(counts, count_launch(launcher_, copy, *own.default_build, *own.kernel, *own.plan(), stop_));
    count_ = {work_in(counts)};
    results_.change_whole([&](Results& results) {
        for (std::size_t index = 0; index < results.points.size(); ++index) record_count(results, {&index, 1}, count_);
    });
    return std::move(counts);
}

std::size_t CandidateMeasurer::measure(const BuiltCandidate& candidate, std::optional<double> tolerance) {
    constexpr double out_of_reach = 1.25;
    constexpr double sampled_ms = 8;
    const Entry entry = add(candidate, tolerance);
    const int samples = std::clamp(static_cast<int>(sampled_ms / *best_ms_), 2, 9);
    if (tolerance || !measurer_.take_duplicate(entry)) measurer_.measure(entry, {samples, out_of_reach * *best_ms_});
    if (const Point& measured = point(entry.index); measured.status == Status::ok && measured.times && !tolerance)
        best_ms_ = std::min(*best_ms_, measured.times->median_ms);
    return entry.index;
}

Result<Gain> CandidateMeasurer::compare(const BuiltCandidate& candidate, bool may_write_nothing) {
    const std::array entries{Entry{0, &own_series()}, add(candidate, std::nullopt)};
    measurer_.prefetch_checks(entries[1]);
    measurer_.measure(entries[1], initial_samples_for({}, std::nullopt));
    const Point& measured = point(entries[1].index);
    if (measured.status == Status::ok) SPILLWAY_TRY(measurer_.compare(entries));
    if (stop_.stop_requested()) return cancelled();
    if (measured.status != Status::ok || !measured.times) return fail(ErrorKind::failed, measured.cause);
    const bool writes_nothing = !std::ranges::contains(point(0).checks, Check::output) && measured.unchecked.empty() &&
                                std::ranges::contains(measured.checks, Check::bounds);
    if (!measured.not_checked.empty() && !(may_write_nothing && writes_nothing))
        return fail(ErrorKind::missing, measured.not_checked);
    if (!point(0).times) return fail(ErrorKind::failed, point(0).cause);
    return gain_of(*measured.times, *point(0).times);
}

}  // namespace spillway
