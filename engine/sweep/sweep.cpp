#include "engine/sweep/sweep.hpp"

#include <algorithm>
#include <future>
#include <map>
#include <mutex>
#include <span>

#include "engine/base/log.hpp"
#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/job/launching.hpp"
#include "engine/results/measures.hpp"
#include "engine/results/spill_map.hpp"
#include "engine/sweep/compile_prefetcher.hpp"
#include "engine/sweep/results_builder.hpp"
#include "engine/sweep/resuming.hpp"
#include "engine/sweep/sampling_rounds.hpp"
#include "engine/sweep/schedule.hpp"
#include "engine/sweep/search.hpp"
#include "engine/sweep/work_counter.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway {
namespace {

/// Among the points with its reference.
bool can_win(const Point& point) {
    return point.status == Status::ok && point.times && point.configuration.padding_bytes == 0;
}

class Sweep {
public:
    Sweep(CompilePool& pool, Launcher& launcher, const SweepRequest& request, const SweepPlan& sweep_plan,
          const std::optional<SpaceSummary>& space, std::stop_token stop, const SweepObserver& observer)
        : pool_(pool),
          launcher_(launcher),
          request_(request),
          sweep_plan_(sweep_plan),
          stop_(std::move(stop)),
          observer_(observer),
          results_(describe_sweep(request.job, sweep_plan)),
          schedule_(schedule_for(sweep_plan)),
          compiled_(schedule_.points.size()) {
        results_.space = request.earlier ? request.earlier->space : space;
        if (request.earlier) add_new(results_.remarks, request.earlier->remarks);
        for (const ScheduledPoint& scheduled : scheduled_)
            results_.points.push_back(pending_point(*scheduled.configuration, *scheduled.series, sweep_plan));
        std::vector<const Series*> counted;
        for (const std::size_t index : order_)
            if (sweep_plan.gpu && !request.is_bare && (counted.empty() || counted.back() != scheduled_[index].series))
                counted.push_back(scheduled_[index].series);
        publisher_.emplace(results_, sweep_plan);
        counter_.emplace(pool.toolchain(), counted, stop_);
    }

    Results run() {
        if (observer_) observer_({std::make_shared<const Results>(publisher_->whole())});
        {
            const std::jthread compilers(
                [&] { parallel_for(order_.size(), [&](std::size_t i) { compile(order_[i]); }); });
            for (auto next = order_.begin(); next != order_.end();) {
                const auto rest = std::find_if(next, order_.end(), [&](std::size_t i) {
                    return scheduled_[i].reference != scheduled_[*next].reference;
                });
                measure({next, rest});
                next = rest;
            }
        }
        if (results_.cancelled || std::ranges::any_of(results_.points, &Point::is_pending)) {
            if (is_cut_off() && !stop_.stop_requested()) results_.why_not_launched = launcher_.loss()->message;
            results_ = cut_short(std::move(results_), results_.why_not_launched.empty() || !sweep_plan_.gpu
                                                          ? "Cancelled."
                                                          : "The connection was lost.");
        }
        note_poor_guess(results_);
        if (request_.maps_spills && !stop_.stop_requested()) map_spills();
        Results results = publisher_->whole();
        if (observer_) observer_({std::make_shared<const Results>(results)});
        return results;
    }

private:
    [[nodiscard]] bool is_cut_off() const { return sweep_plan_.gpu && launcher_.loss(); }

    template <class Change>
    void change(std::span<const std::size_t> touched, const Change& apply) {
        const std::scoped_lock lock(mutex_);
        apply();
        if (observer_) observer_(publisher_->change(touched));
    }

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
        const auto build = build_of(series, results_.points[first].configuration.cap);
        const auto kernel = build.and_then([&](const auto& made) -> Result<const Kernel*> {
            return made->succeeded ? find_kernel(*made, series.kernel->signature)
                                   : fail(ErrorKind::failed, first_error(*made));
        });
        const std::string code = kernel ? code_identity((*build)->cubin, **kernel) : "";
        const StoredHash hash = kernel ? StoredHash::of(code) : StoredHash{};
        change(served, [&] {
            for (const std::size_t index : served) {
                scheduled_[index].code = code;
                results_.points[index].code_hash = hash;
                results_.points[index].build = build.value_or(nullptr);
                record_resources(results_.points[index], kernel, scheduled_[index].config());
            }
        });
        for (const std::size_t index : served) compiled_[index].set_value();
    }

    [[nodiscard]] Result<Launch> launch_of(std::size_t index) const {
        SPILLWAY_LET(launch, make_launch(*results_.points[index].build, scheduled_[index].series->plan()->call));
        launch.call.config.shared_bytes = scheduled_[index].config()->shared_bytes;
        return std::move(launch);
    }

    /// The best time so far among the points that this one competes with.
    [[nodiscard]] std::optional<double>& best_beside(std::size_t index) {
        const Work& work = results_.points[index].work;
        return best_ms_[{scheduled_[index].reference, work.bytes, work.items}];
    }

    void replay_original(const LaunchPlan& plan) {
        const Outcome outcome = launcher_.launch(OriginalTrial{plan.timing, plan.tolerance}, stop_);
        change({}, [&] { record_replay(results_, plan, outcome); });
    }

    Outcome launch(std::size_t index) {
        const ScheduledPoint& scheduled = scheduled_[index];
        const auto attempt = [&]() -> Result<Outcome> {
            SPILLWAY_LET(plan,
                         scheduled.series->planning->plan.transform([](const LaunchPlan& made) { return &made; }));
            const Build& build = *results_.points[index].build;
            SPILLWAY_LET(kernel, find_kernel(build, scheduled.series->kernel->signature));
            SPILLWAY_TRY(check_launch(build, *kernel, *scheduled.config()));
            if (const auto& occupancy = results_.points[index].occupancy;
                !sweep_plan_.gpu && occupancy && occupancy->blocks_per_sm == 0)
                return bad_input(describe(*occupancy));
            if (!sweep_plan_.gpu) return Outcome{.status = Status::not_launched};

            if (prepared_ != scheduled.reference)
                SPILLWAY_TRY(prepare_launches(launcher_, *sweep_plan_.gpu, sweep_plan_.support_cubin,
                                              *scheduled.series->default_build, *plan));
            prepared_ = scheduled.reference;
            if (plan->capture && !request_.is_bare && !std::exchange(has_replayed_, true)) replay_original(*plan);
            SPILLWAY_LET(launch, launch_of(index));
            const InitialSamples initial =
                request_.is_thorough ? InitialSamples{}
                                     : initial_samples_for(results_.points[index].configuration, best_beside(index));
            return launcher_.launch({launch, plan->timing, plan->tolerance, initial}, stop_);
        };
        const auto outcome = attempt();
        return outcome ? *outcome : Outcome{.status = Status::invalid_launch, .cause = outcome.error().message};
    }

    /// The reference is launched again all the same, since the other outputs are checked against its.
    [[nodiscard]] std::optional<Outcome> carried_over(std::size_t index) const {
        const auto outcome = request_.earlier ? outcome_in(*request_.earlier, results_.points[index]) : std::nullopt;
        const bool has_reference = sound_references_.contains(scheduled_[index].reference);
        return outcome && (has_reference || outcome->status != Status::ok) ? outcome : std::nullopt;
    }

    /// A resumed sweep that is stopped in its turn loses nothing of the first.
    std::optional<Outcome> outcome_of(std::size_t index) {
        if (auto known = carried_over(index)) return known;
        const auto is_over = [this] { return stop_.stop_requested() || is_cut_off(); };
        if (!is_over())
            if (Outcome outcome = launch(index); outcome.status != Status::not_launched || !is_over()) return outcome;
        return request_.earlier ? outcome_in(*request_.earlier, results_.points[index]) : std::nullopt;
    }

    void finish(std::size_t index) {
        Point& point = results_.points[index];
        if (!point.resources) return;
        const Series& series = *scheduled_[index].series;
        // Different variants are each launched, even if they come to the same code.
        const std::size_t first =
            first_with_code_.try_emplace({&series, point.configuration.padding_bytes, scheduled_[index].code}, index)
                .first->second;
        const auto original = first != index ? std::optional(first) : std::nullopt;
        if (original && !outcomes_.contains(*original)) return;
        const auto outcome = original ? outcomes_.at(*original) : outcome_of(index);
        if (!outcome) return;
        if (original)
            scheduled_[first].duplicates.push_back(index);
        else
            outcomes_[index] = *outcome;
        if (outcome->status == Status::ok) sound_references_.insert(scheduled_[index].reference);
        SPILLWAY_LOG(sweep, "{}: {} {}", label_of(point.configuration), status_names[outcome->status], outcome->cause);
        const bool has_no_effect = point.configuration.cap != series.job.options.cap &&
                                   scheduled_[index].code == code_identity(series.default_build->cubin, *series.kernel);
        change({&index, 1}, [&] {
            point.same_as = original;
            note_code(results_, point, has_no_effect);
            record_outcome(results_, point, *outcome);
        });
        if (auto& best = best_beside(index); can_win(point))
            best = std::min(best.value_or(point.times->median_ms), point.times->median_ms);
    }

    /// Takes the points that share a reference.
    void measure(std::span<const std::size_t> group) {
        bool has_run = false;  // a point of the present series
        for (const std::size_t& index : group) {
            compiled_[index].get_future().wait();
            finish(index);
            if (stop_.stop_requested() || is_cut_off()) continue;
            // Where no work is declared the chart needs the count. Elsewhere the GPU need not wait for its compile.
            const Series& series = *scheduled_[index].series;
            const bool is_last = &index == &group.back() || scheduled_[*(&index + 1)].series != &series;
            has_run |= results_.points[index].status == Status::ok;
            if (has_run && (is_last || series.plan()->work == Work{}))
                if (const auto count = counter_->count(launcher_, series)) {
                    const std::span<const std::size_t> points = std::ranges::equal_range(
                        group, &series, {}, [this](std::size_t i) { return scheduled_[i].series; });
                    change(points, [&] { record_count(results_, points, *count); });
                }
            if (is_last) has_run = false;
        }
        if (sweep_plan_.gpu && (stop_.stop_requested() || is_cut_off()))
            change({}, [&] { results_.cancelled = true; });
        else
            sample_contenders(group);
    }

    void sample_contenders(std::span<const std::size_t> group) {
        std::vector<std::size_t> sampled;
        std::vector<Candidate> candidates;
        std::unique_lock lock(mutex_);
        const Measure measure = deciding_measure(results_);
        for (const std::size_t index : group) {
            const Point& point = results_.points[index];
            if (point.status != Status::ok || !point.times || point.same_as) continue;
            if (scheduled_[index].series->plan()->timing.samples) continue;  // the file has asked for so many
            const double rate = measure == Measure::time ? 0 : value_of(point, measure).value_or(0);
            sampled.push_back(index);
            candidates.push_back({*point.times, rate > 0 ? rate * point.times->median_ms : 1, can_win(point),
                                  point.configuration == sweep_plan_.default_point});
        }
        lock.unlock();
        if (sampled.empty()) return;

        const SamplingObserver observer{
            [&](std::size_t i, const Result<Times>& times) {
                std::vector<std::size_t> points = scheduled_[sampled[i]].duplicates;
                points.push_back(sampled[i]);
                change(points, [&] {
                    for (const std::size_t index : points) record_times(results_.points[index], times);
                });
            },
            [&](const std::vector<std::string>& remarks) { change({}, [&] { add_new(results_.remarks, remarks); }); }};
        const auto finished = run_rounds(
            launcher_, AdaptiveSampler(std::move(candidates), request_.is_thorough),
            [&](std::size_t i) { return *launch_of(sampled[i]); }, scheduled_[sampled.front()].series->plan()->timing,
            observer, stop_);
        change(group, [&] {
            results_.cancelled |= !finished;
            for (const std::size_t index : group)
                if (const LaunchPlan* plan = scheduled_[index].series->plan();
                    finished && plan != nullptr && !plan->timing.samples)
                    note_few_samples(results_.points[index]);
        });
    }

    void map_spills() {
        auto uses = find_local_uses(pool_.toolchain(), results_.points, stop_);
        for (std::size_t i = 0; i < uses.size(); ++i) results_.points[i].local_uses = std::move(uses[i]);
    }

    CompilePool& pool_;
    Launcher& launcher_;
    const SweepRequest& request_;
    const SweepPlan& sweep_plan_;
    std::stop_token stop_;
    const SweepObserver& observer_;

    std::mutex mutex_;  // for changes to the results; a point belongs to its compile until that is done
    Results results_;
    Schedule schedule_;
    std::vector<ScheduledPoint>& scheduled_ = schedule_.points;
    const std::vector<std::size_t>& order_ = schedule_.order;
    std::vector<std::promise<void>> compiled_;
    std::map<std::size_t, Outcome> outcomes_;
    std::map<std::tuple<const Series*, int, std::string_view>, std::size_t> first_with_code_;  // and with that padding
    std::map<std::tuple<const Series*, std::optional<double>, std::optional<double>>, std::optional<double>> best_ms_;
    std::set<const Series*> sound_references_;
    std::optional<Publisher> publisher_;
    const Series* prepared_ = nullptr;
    bool has_replayed_ = false;
    std::optional<WorkCounter> counter_;
};

Result<Results> sweep_whole(CompilePool& pool, Launcher& launcher, const SweepRequest& request,
                            const std::optional<SpaceSummary>& space, const std::stop_token& stop,
                            const SweepObserver& observer) {
    CompilePrefetcher prefetcher(pool, request);
    SPILLWAY_LET(sweep_plan, plan_sweep(pool, launcher, request, stop));
    prefetcher.start_no_more();
    if (request.earlier) SPILLWAY_TRY(sweep_plan.gpu);
    if (const LaunchPlan* plan = sweep_plan.series.front().plan();
        request.earlier && request.earlier->capture && plan != nullptr && plan->capture &&
        plan->capture->id != request.earlier->capture->summary.id)
        return bad_input("The launch has been captured again since that sweep. Sweep again.");
    return Sweep(pool, launcher, request, sweep_plan, space, stop, observer).run();
}

}  // namespace

Result<Results> run_sweep(CompilePool& pool, Launcher& launcher, const SweepRequest& request,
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

}  // namespace spillway
