#include "engine/sweep/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <map>
#include <span>

#include "engine/base/parallel.hpp"
#include "engine/sweep/adaptive_sampler.hpp"
#include "engine/sweep/compile_prefetcher.hpp"
#include "engine/sweep/measurer.hpp"
#include "engine/sweep/other_launches.hpp"
#include "engine/sweep/results_builder.hpp"
#include "engine/sweep/resuming.hpp"
#include "engine/sweep/schedule.hpp"
#include "engine/sweep/search.hpp"
#include "engine/sweep/work_counter.hpp"

namespace spillway {
namespace {

Results pending_results(const SweepRequest& request, const SweepPlan& sweep_plan, const Schedule& schedule,
                        const std::optional<SpaceSummary>& space) {
    Results results = describe_sweep(request.job, sweep_plan);
    results.space = request.earlier ? request.earlier->space : space;
    if (request.earlier) add_new(results.remarks, request.earlier->remarks);
    for (const ScheduledPoint& scheduled : schedule.points)
        results.points.push_back(pending_point(*scheduled.configuration, *scheduled.series, sweep_plan));
    return results;
}

/// Compiles every point of a plan, and hands each to the measurer in the schedule's order.
class Sweep {
public:
    Sweep(CompilePool& pool, Launcher& launcher, const SweepRequest& request, const SweepPlan& sweep_plan,
          const std::optional<SpaceSummary>& space, std::stop_token stop, const SweepObserver& observer)
        : pool_(pool),
          launcher_(launcher),
          request_(request),
          sweep_plan_(sweep_plan),
          stop_(std::move(stop)),
          schedule_(schedule_for(sweep_plan)),
          results_(pending_results(request, sweep_plan, schedule_, space), observer),
          compiled_(schedule_.points.size()) {
        const std::vector<Point>& points = results_.now().points;
        const auto own = std::ranges::find(points, sweep_plan.default_point, &Point::configuration);
        if (own != points.end() && sweep_plan.session)
            results_.set_default_point(own - points.begin(), sweep_plan.default_is_extra);
        std::vector<const Series*> counted;
        for (const std::size_t index : order_)
            if (sweep_plan.session && !request.is_bare &&
                (counted.empty() || counted.back() != scheduled_[index].series))
                counted.push_back(scheduled_[index].series);
        counter_.emplace(pool.toolchain(), counted, stop_);
    }

    Results run() {
        results_.change_whole();
        {
            const std::jthread compilers(
                [&] { parallel_for(order_.size(), [&](std::size_t i) { compile(order_[i]); }); });
            const auto share_reference = [&](std::size_t a, std::size_t b) {
                return scheduled_[a].reference == scheduled_[b].reference;
            };
            for (const auto group : order_ | std::views::chunk_by(share_reference)) measure(group);
        }
        return results_.change_whole([&](Results& results) {
            if (results.cancelled || std::ranges::any_of(results.points, &Point::is_pending)) {
                const bool is_cut_off = measurer_.is_over() && !stop_.stop_requested();
                if (is_cut_off) results.why_not_launched = launcher_.loss()->message;
                results = cut_short(std::move(results), is_cut_off ? "The connection was lost." : "Cancelled.");
            }
            note_poor_guess(results);
            if (request_.maps_spills && !stop_.stop_requested()) map_spills(results, pool_.toolchain(), stop_);
        });
    }

private:
    Result<std::shared_ptr<const Build>> build_of(const Series& series, Cap cap) {
        if (cap == series.job.options.cap || series.kernel == nullptr) return series.default_build;
        CompileOptions options = series.default_build->options;
        options.cap = cap;
        SPILLWAY_LET(build, pool_.compile(series.job.source, options, stop_));
        return std::make_shared<const Build>(std::move(build));
    }

    void compile(std::size_t first) {
        const std::vector<std::size_t>& served = scheduled_[first].same_build;
        if (served.empty()) return;
        const Series& series = *scheduled_[first].series;
        const auto build = build_of(series, scheduled_[first].configuration->cap);
        const auto kernel = build.and_then([&](const auto& made) -> Result<const Kernel*> {
            return made->succeeded ? find_kernel(*made, series.kernel->signature)
                                   : fail(ErrorKind::failed, first_error(*made));
        });
        results_.change(served, [&](Results& results) {
            for (const std::size_t index : served) {
                Point& point = results.points[index];
                point.build = build.value_or(nullptr);
                record_resources(point, kernel, scheduled_[index].series->config_of(point.configuration));
            }
        });
        for (const std::size_t index : served) compiled_[index].set_value();
    }

    void measure(Entry entry) {
        const Point& point = results_.point(entry.index);
        if (!point.resources || measurer_.take_duplicate(entry)) return;
        if (entry.index == order_.front()) measurer_.prefetch_checks(entry);
        // Points compete if they share a reference and do the same work.
        auto& best = best_ms_[{scheduled_[entry.index].reference, point.work.bytes, point.work.items}];
        measurer_.measure(entry,
                          request_.is_thorough ? InitialSamples{} : initial_samples_for(point.configuration, best));
        if (point.status == Status::ok && point.times && point.configuration.padding_bytes == 0)
            best = std::min(best.value_or(HUGE_VAL), point.times->median_ms);
    }

    void count_work(const Series& series, std::span<const std::size_t> points) {
        if (const auto count = counter_->count(launcher_, series))
            results_.change(points, [&](Results& results) { record_count(results, points, *count); });
    }

    /// Takes the points that share a reference.
    void measure(std::span<const std::size_t> group) {
        std::vector<Entry> entries;
        const auto share_series = [&](std::size_t a, std::size_t b) {
            return scheduled_[a].series == scheduled_[b].series;
        };
        for (const std::span<const std::size_t> points : group | std::views::chunk_by(share_series)) {
            const Series& series = *scheduled_[points.front()].series;
            bool has_run = false;
            for (const std::size_t& index : points) {
                compiled_[index].get_future().wait();
                measure(entries.emplace_back(index, &series));
                has_run |= results_.point(index).status == Status::ok;
                // Where no work is declared the chart needs the count. Elsewhere the GPU need not wait for its compile.
                if (has_run && !measurer_.is_over() && (&index == &points.back() || series.plan()->work == Work{}))
                    count_work(series, points);
            }
        }
        const bool is_finished = measurer_.compare(entries).has_value();
        if (!sweep_plan_.session) return;
        results_.change(group, [&](Results& results) {
            results.cancelled |= !is_finished;
            for (const auto& [index, series] : entries)
                if (is_finished && series->plan() != nullptr && !series->plan()->timing.samples)
                    note_few_samples(results.points[index]);
        });
    }

    CompilePool& pool_;
    Launcher& launcher_;
    const SweepRequest& request_;
    const SweepPlan& sweep_plan_;
    std::stop_token stop_;

    const Schedule schedule_;
    const std::vector<ScheduledPoint>& scheduled_ = schedule_.points;
    const std::vector<std::size_t>& order_ = schedule_.order;
    LiveResults results_;
    Measurer measurer_{pool_.toolchain(), launcher_, request_, sweep_plan_, results_, stop_};
    std::vector<std::promise<void>> compiled_;
    std::map<std::tuple<const Series*, std::optional<double>, std::optional<double>>, std::optional<double>> best_ms_;
    std::optional<WorkCounter> counter_;
};

Result<Results> sweep_whole(CompilePool& pool, Launcher& launcher, const SweepRequest& request,
                            const std::optional<SpaceSummary>& space, const std::stop_token& stop,
                            const SweepObserver& observer) {
    CompilePrefetcher prefetcher(pool, request);
    SPILLWAY_LET(sweep_plan, plan_sweep(pool, open_gpu_session(pool, launcher, request.gpu, stop), request, stop));
    prefetcher.start_no_more();
    if (request.earlier) SPILLWAY_TRY(sweep_plan.session);
    if (const LaunchPlan* plan = sweep_plan.series.front().plan();
        request.earlier && request.earlier->capture && plan != nullptr && plan->capture &&
        plan->capture->id != request.earlier->capture->summary.id)
        return bad_input("The launch has been captured again since that sweep. Sweep again.");
    return Sweep(pool, launcher, request, sweep_plan, space, stop, observer).run();
}

Result<Results> sweep_one_launch(CompilePool& pool, Launcher& launcher, const SweepRequest& request,
                                 const std::stop_token& stop, const SweepObserver& observer) {
    const bool resumes_search = request.earlier && request.earlier->is_search();
    if (!resumes_search && (request.earlier || !needs_space(request.axes, request.job)))
        return sweep_whole(pool, launcher, request, std::nullopt, stop, observer);
    SPILLWAY_LET(space, build_space(request.axes, request.job));
    if (resumes_search || is_searched(space, request.axes, request.job))
        return run_search(pool, launcher, request, space, stop, observer);
    SweepRequest whole = request;
    SPILLWAY_LET(axes, restricted(request.axes, space));
    whole.axes = std::move(axes);
    return sweep_whole(pool, launcher, whole, SpaceSummary{space.size, space.space.allowed.size()}, stop, observer);
}

}  // namespace

Result<Results> run_sweep(CompilePool& pool, Launcher& launcher, const SweepRequest& request,
                          const std::stop_token& stop, const SweepObserver& observer) {
    SPILLWAY_LET(results, sweep_one_launch(pool, launcher, request, stop, observer));
    if (request.is_bare || !results.capture) return std::move(results);
    add_other_launches(results, request, [&](const SweepRequest& other) {
        return sweep_whole(pool, launcher, other, std::nullopt, stop, {});
    });
    return LiveResults(std::move(results), observer).change_whole();
}

Result<Results> run_pair(CompilePool& pool, Launcher& launcher, const Job& first, const Job& second, const Gpu& gpu,
                         const std::stop_token& stop) {
    const OpeningGpu opening = open_gpu_session(pool, launcher, gpu, stop);
    const auto request_for = [&](const Job& job) {
        return SweepRequest{
            .job = job, .axes = {std::vector{job.options.cap}}, .gpu = gpu, .is_thorough = true, .is_bare = true};
    };
    const SweepRequest request = request_for(first);
    SPILLWAY_LET(both, plan_sweep(pool, opening, request, stop));
    SPILLWAY_LET(other, plan_sweep(pool, opening, request_for(second), stop));
    SPILLWAY_TRY(both.session);
    SPILLWAY_TRY(other.session);
    Series& added = both.series.emplace_back(std::move(other.series.front()));
    added.configuration.variant = added.points.front().variant = "B";
    return Sweep(pool, launcher, request, both, std::nullopt, stop, {}).run();
}

}  // namespace spillway
