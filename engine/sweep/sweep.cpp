#include "engine/sweep/sweep.hpp"

#include <algorithm>
#include <future>
#include <map>
#include <mutex>
#include <span>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/sweep/agenda.hpp"
#include "engine/sweep/bookkeeping.hpp"
#include "engine/sweep/head_start.hpp"
#include "engine/sweep/launching.hpp"
#include "engine/sweep/measures.hpp"
#include "engine/sweep/race.hpp"
#include "engine/sweep/resuming.hpp"
#include "engine/sweep/spill_map.hpp"
#include "engine/sweep/work_counter.hpp"

namespace spillway {
namespace {

/// Among the points with its baseline.
bool can_win(const Point& point) {
    return point.status == Status::ok && point.times && point.recipe.padding_bytes == 0;
}

class Sweep {
public:
    Sweep(CompilePool& pool, Launcher& launcher, const SweepRequest& request, const Groundwork& ground,
          std::stop_token stop, const SweepObserver& observer)
        : pool_(pool),
          launcher_(launcher),
          request_(request),
          ground_(ground),
          stop_(std::move(stop)),
          observer_(observer),
          results_(describe_sweep(request.job, ground)),
          agenda_(agenda_for(ground)),
          compiled_(agenda_.slots.size()) {
        if (request.earlier) add_new(results_.remarks, request.earlier->remarks);
        for (const Slot& slot : slots_) results_.points.push_back(pending_point(*slot.recipe, *slot.series, ground));
        std::vector<const Series*> counted;
        for (const std::size_t index : order_)
            if (ground.gpu && !request.is_bare && !std::ranges::contains(counted, slots_[index].series))
                counted.push_back(slots_[index].series);
        counter_.emplace(pool.toolchain(), counted, stop_);
    }

    Results run() {
        change([] {});
        {
            const std::jthread compilers(
                [&] { parallel_for(order_.size(), [&](std::size_t i) { compile(order_[i]); }); });
            for (auto next = order_.begin(); next != order_.end();) {
                const auto rest = std::find_if(
                    next, order_.end(), [&](std::size_t i) { return slots_[i].baseline != slots_[*next].baseline; });
                measure({next, rest});
                next = rest;
            }
        }
        change([&] {
            if (!results_.cancelled && std::ranges::none_of(results_.points, &Point::is_pending)) return;
            if (is_cut_off() && !stop_.stop_requested()) results_.why_not_launched = launcher_.loss()->message;
            results_ = cut_short(std::move(results_), results_.why_not_launched.empty() || !ground_.gpu
                                                          ? "Cancelled."
                                                          : "The connection was lost.");
        });
        if (request_.maps_spills && !stop_.stop_requested()) map_spills();
        return published(std::move(results_), ground_);
    }

private:
    [[nodiscard]] bool is_cut_off() const { return ground_.gpu && launcher_.loss(); }

    template <class Change>
    void change(const Change& apply) {
        const std::scoped_lock lock(mutex_);
        apply();
        if (observer_) observer_(published(results_, ground_));
    }

    Result<std::shared_ptr<const Build>> build_of(const Series& series, Cap cap) {
        if (cap == series.job.options.cap || series.kernel == nullptr) return series.natural;
        CompileOptions options = series.natural->options;
        options.cap = cap;
        SPILLWAY_LET(build, pool_.compile(series.job.source, options, stop_));
        return std::make_shared<const Build>(std::move(build));
    }

    void compile(std::size_t first) {
        if (slots_[first].compiles_with != first) return;
        const Series& series = *slots_[first].series;
        const auto build = build_of(series, results_.points[first].recipe.cap);
        const auto kernel = build.and_then([&](const auto& made) -> Result<const Kernel*> {
            return made->succeeded ? find_kernel(*made, series.kernel->signature)
                                   : fail(ErrorKind::failed, first_error(*made));
        });
        const std::string code = kernel ? code_identity((*build)->cubin, **kernel) : "";
        change([&] {
            for (std::size_t index = 0; index < slots_.size(); ++index) {
                if (slots_[index].compiles_with != first) continue;
                slots_[index].code = code;
                if (kernel) results_.points[index].code_hash = fmt("{:016x}", std::hash<std::string>()(code));
                results_.points[index].build = build.value_or(nullptr);
                record_counts(results_.points[index], kernel, slots_[index].shape());
                compiled_[index].set_value();
            }
        });
    }

    [[nodiscard]] Result<Launch> launch_of(std::size_t index) const {
        SPILLWAY_LET(launch, make_launch(*results_.points[index].build, slots_[index].series->plan()->call));
        launch.call.shape.shared_bytes = slots_[index].shape()->shared_bytes;
        return std::move(launch);
    }

    /// The best time among the earlier points that this one competes with.
    [[nodiscard]] std::optional<double> best_before(std::size_t index) const {
        const Work& work = results_.points[index].work;
        std::optional<double> best;
        for (const auto& [other, outcome] : outcomes_) {
            const Point& rival = results_.points[other];
            if (slots_[other].baseline == slots_[index].baseline && can_win(rival) && rival.work.bytes == work.bytes &&
                rival.work.items == work.items)
                best = std::min(best.value_or(rival.times->median_ms), rival.times->median_ms);
        }
        return best;
    }

    Outcome launch(std::size_t index) {
        const Slot& slot = slots_[index];
        const auto attempt = [&]() -> Result<Outcome> {
            SPILLWAY_LET(plan, slot.series->planning->plan.transform([](const LaunchPlan& made) { return &made; }));
            const Build& build = *results_.points[index].build;
            SPILLWAY_LET(kernel, find_kernel(build, slot.series->kernel->signature));
            SPILLWAY_TRY(check_launch(build, *kernel, *slot.shape()));
            if (const auto& occupancy = results_.points[index].occupancy;
                !ground_.gpu && occupancy && occupancy->blocks_per_sm == 0)
                return bad_input(describe(*occupancy));
            if (!ground_.gpu) return Outcome{.status = Status::not_launched};

            if (prepared_ != slot.baseline)
                SPILLWAY_TRY(
                    prepare_launches(launcher_, *ground_.gpu, ground_.support_cubin, *slot.series->natural, *plan));
            prepared_ = slot.baseline;
            SPILLWAY_LET(launch, launch_of(index));
            const Glance glance =
                request_.is_thorough ? Glance{} : glance_at(results_.points[index].recipe, best_before(index));
            return launcher_.launch({launch, plan->timing, plan->tolerance, glance}, stop_);
        };
        const auto outcome = attempt();
        return outcome ? *outcome : Outcome{.status = Status::invalid_launch, .cause = outcome.error().message};
    }

    /// The baseline is launched again all the same, since the other outputs are checked against its.
    [[nodiscard]] std::optional<Outcome> carried_over(std::size_t index) const {
        const auto outcome = request_.earlier ? outcome_in(*request_.earlier, results_.points[index]) : std::nullopt;
        const bool has_baseline = std::ranges::any_of(outcomes_, [&](const auto& other) {
            return slots_[other.first].baseline == slots_[index].baseline && other.second.status == Status::ok;
        });
        return outcome && (has_baseline || outcome->status != Status::ok) ? outcome : std::nullopt;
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
        const Series& series = *slots_[index].series;
        const auto twin = agenda_.twin_of(index);
        if (twin && !outcomes_.contains(*twin)) return;
        const auto outcome = twin ? outcomes_.at(*twin) : outcome_of(index);
        if (!outcome) return;
        if (!twin) outcomes_[index] = *outcome;
        const bool has_no_effect = point.recipe.cap != series.job.options.cap &&
                                   slots_[index].code == code_identity(series.natural->cubin, *series.kernel);
        change([&] {
            point.same_as = twin;
            note_code(results_, point, has_no_effect);
            record_outcome(results_, point, *outcome);
        });
    }

    /// Takes the points that share a baseline.
    void measure(std::span<const std::size_t> group) {
        bool has_run = false;  // a point of the present series
        for (const std::size_t& index : group) {
            compiled_[index].get_future().wait();
            finish(index);
            if (stop_.stop_requested() || is_cut_off()) continue;
            // Where no work is declared the chart needs the count. Elsewhere the GPU need not wait for its compile.
            const Series& series = *slots_[index].series;
            const bool is_last = &index == &group.back() || slots_[*(&index + 1)].series != &series;
            has_run |= results_.points[index].status == Status::ok;
            if (has_run && (is_last || series.plan()->work == Work{}))
                if (const auto count = counter_->count(launcher_, series))
                    change([&] { record_count(results_, series, *count); });
            if (is_last) has_run = false;
        }
        if (ground_.gpu && (stop_.stop_requested() || is_cut_off()))
            change([&] { results_.cancelled = true; });
        else
            race(group);
    }

    void race(std::span<const std::size_t> group) {
        std::vector<std::size_t> racers;
        std::vector<Contestant> contestants;
        std::unique_lock lock(mutex_);
        const Measure measure = deciding_measure(results_);
        const auto standing = std::ranges::find(results_.points, ground_.standing, &Point::recipe);
        for (const std::size_t index : group) {
            const Point& point = results_.points[index];
            if (point.status != Status::ok || !point.times || point.same_as) continue;
            if (slots_[index].series->plan()->timing.samples) continue;  // the file has asked for so many
            const double rate = measure == Measure::time ? 0 : value_of(point, measure).value_or(0);
            racers.push_back(index);
            contestants.push_back({*point.times, rate > 0 ? rate * point.times->median_ms : 1, can_win(point),
                                   &point == std::to_address(standing)});
        }
        lock.unlock();
        if (racers.empty()) return;

        const RaceObserver observer{
            [&](std::size_t i, const Result<Times>& times) {
                change([&] { record_times(results_, racers[i], times); });
            },
            [&](const std::vector<std::string>& remarks) { change([&] { add_new(results_.remarks, remarks); }); }};
        const auto raced = run_race(
            launcher_, Contest(std::move(contestants), request_.is_thorough),
            [&](std::size_t i) { return *launch_of(racers[i]); }, slots_[racers.front()].series->plan()->timing,
            observer, stop_);
        change([&] {
            results_.cancelled |= !raced;
            for (const std::size_t index : group)
                if (const LaunchPlan* plan = slots_[index].series->plan();
                    raced && plan != nullptr && !plan->timing.samples)
                    note_few_samples(results_.points[index]);
        });
    }

    void map_spills() {
        auto uses = find_local_uses(pool_.toolchain(), results_.points, stop_);
        change([&] {
            for (std::size_t i = 0; i < uses.size(); ++i) results_.points[i].local_uses = std::move(uses[i]);
        });
    }

    CompilePool& pool_;
    Launcher& launcher_;
    const SweepRequest& request_;
    const Groundwork& ground_;
    std::stop_token stop_;
    const SweepObserver& observer_;

    std::mutex mutex_;  // for changes to the results; a point belongs to its compile until that is done
    Results results_;
    Agenda agenda_;
    std::vector<Slot>& slots_ = agenda_.slots;
    const std::vector<std::size_t>& order_ = agenda_.order;
    std::vector<std::promise<void>> compiled_;
    std::map<std::size_t, Outcome> outcomes_;
    const Series* prepared_ = nullptr;
    std::optional<WorkCounter> counter_;
};

}  // namespace

Result<Results> run_sweep(CompilePool& pool, Launcher& launcher, const SweepRequest& request,
                          const std::stop_token& stop, const SweepObserver& observer) {
    HeadStart head_start(pool, request);
    SPILLWAY_LET(ground, lay_groundwork(pool, launcher, request, stop));
    head_start.start_no_more();
    if (request.earlier) SPILLWAY_TRY(ground.gpu);
    return Sweep(pool, launcher, request, ground, stop, observer).run();
}

}  // namespace spillway
