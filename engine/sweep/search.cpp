#include "engine/sweep/search.hpp"

#include <cmath>
#include <numeric>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/results/measures.hpp"
#include "engine/sweep/caps.hpp"
#include "engine/sweep/measurer.hpp"
#include "engine/sweep/parameters.hpp"
#include "engine/sweep/results_builder.hpp"
#include "engine/sweep/search_queue.hpp"
#include "engine/sweep/work_counter.hpp"

namespace spillway {
namespace {

/// Such a point's spills have been slow wherever they were tried: the three launched points that spill most, but no
/// more than it does, each took over twice the best time, and none that spills more did better. Gives the least of
/// their costs.
std::optional<double> cost_by_spills(const Point& point, const std::vector<Point>& points, double least_cost) {
    const int bytes = point.resources->spill_bytes().value_or(0);
    std::multimap<int, double, std::greater<>> by_spills;
    for (const Point& other : points)
        if (const auto cost = cost_of(other); cost && !other.same_as && other.resources->spill_bytes() > 0)
            by_spills.emplace(*other.resources->spill_bytes(), *cost);
    double least = HUGE_VAL;
    int lesser = 0;
    for (const auto& [spills, cost] : by_spills) {
        least = std::min(least, cost);
        if (spills <= bytes && ++lesser == 3) return least > 2 * least_cost ? std::optional(least) : std::nullopt;
    }
    return std::nullopt;
}

/// Compiles the points that the strategy proposes, and hands each to the measurer as it is ready.
class Search {
public:
    Search(CompilePool& pool, Launcher& launcher, const SweepRequest& request, const SweepSpace& space,
           const std::stop_token& stop, const SweepObserver& observer)
        : pool_(pool),
          launcher_(launcher),
          request_(request),
          space_(space),
          stop_(stop),
          opening_(open_gpu_session(pool, launcher, request.gpu, stop)),
          results_({.points = request.earlier ? request.earlier->points : std::vector<Point>()}, observer) {}

    Result<Results> run() {
        const Budget budget = request_.axes.budget.value_or(Budget{});
        if (!request_.axes.budget && space_.space.allowed.size() > max_points) return too_many_points();
        const std::size_t most = std::min(budget.points.value_or(max_search_points), space_.space.allowed.size());
        summary_ = {space_.size, space_.space.allowed.size(), true, request_.axes.typed, budget.seconds ? 0 : most};
        Strategy strategy(space_.space, request_.axes.seed);
        const std::size_t known = take_earlier(strategy);
        const double seconds = budget.seconds.value_or(1e8);
        const auto deadline =
            start_ + std::chrono::duration_cast<Clock::duration>(Seconds(seconds - std::min(seconds / 10, 1.0)));
        {
            // The more are out at once, the less each proposal knows, so a small budget does not take all of many
            // cores.
            const std::size_t at_once = std::min<std::size_t>(core_count() + 2, std::max<std::size_t>(most / 5, 4));
            auto own = std::async(std::launch::async, [this] { return compiler_.compile(own_configuration(), stop_); });
            SearchQueue queue(space_, strategy, compiler_, most - std::min(most, std::max(known, points().size())),
                              at_once, !request_.gpu);
            SPILLWAY_TRY(start_with(own.get()));
            while (const auto next = measurer_.is_over() ? std::nullopt : queue.take(deadline, stop_)) {
                SPILLWAY_TRY(next->series);
                queue.report({next->combination, add_point(*next->series)});
            }
        }
        if (sweep_plan_.session && !measurer_.is_over())
            if (const auto compared = compare_finalists(); !measurer_.is_over()) SPILLWAY_TRY(compared);
        if (request_.maps_spills) restore_builds();
        return results_.change_whole([&](Results& results) {
            results.cancelled = measurer_.is_over();
            if (results.cancelled && !stop_.stop_requested()) results.why_not_launched = launcher_.loss()->message;
            note_poor_guess(results);
            if (request_.maps_spills && !stop_.stop_requested()) map_spills(results, pool_.toolchain(), stop_);
            for (Point& point : results.points) point.build.reset();
        });
    }

private:
    [[nodiscard]] const std::vector<Point>& points() const { return results_.now().points; }

    [[nodiscard]] Configuration own_configuration() const {
        return {request_.axes.built_cap, space_.configuration_of(space_.space.allowed.front()).variant};
    }

    /// Gives how many of its points are in this space.
    std::size_t take_earlier(Strategy& strategy) {
        std::set<Combination> seen;
        double spent = 0;
        for (const Point& point : points()) {
            spent = std::max(spent, point.tried_after_s.value_or(0));
            note_best(point);
            if (const auto combination = space_.find(point.configuration);
                combination && seen.insert(*combination).second)
                strategy.report({*combination, cost_of(point)});
        }
        start_ -= std::chrono::duration_cast<Clock::duration>(Seconds(std::min(spent, 1e8)));
        return seen.size();
    }

    /// The source may not build without the varied defines, so the first series that does describes the results.
    void describe_with(const Series& series) {
        sweep_plan_.series = {series};
        results_.change_whole([&](Results& results) {
            Results described = describe_sweep(request_.job, sweep_plan_);
            described.points = std::move(results.points);
            described.space = summary_;
            if (series.configuration != own_configuration()) described.options.instance.clear();
            results = std::move(described);
        });
    }

    Result<> start_with(const Result<Series>& own) {
        sweep_plan_.session = opening_.get();
        SPILLWAY_TRY(own);
        if (request_.earlier) SPILLWAY_TRY(sweep_plan_.session);
        sweep_plan_.default_point = own_configuration();
        describe_with(*own);
        const Scope scope = scope_of(own->job);
        const auto is_excluded = [&](const std::string& restriction) { return scope.evaluate(restriction) == 0; };
        if (!sweep_plan_.session || own->plan() == nullptr ||
            std::ranges::any_of(request_.axes.restrictions, is_excluded))
            return {};
        const Entry entry = append(*own);
        results_.set_default_point(entry.index, true);
        measurer_.prefetch_checks(entry);
        measurer_.measure(entry, initial_samples());
        results_.change_whole([&](Results& results) {
            if (const Point& point = results.points[entry.index]; !point.is_pending && point.status != Status::ok)
                results.remarks.push_back("The source as written failed: " + point.cause);
        });
        return {};
    }

    /// The observer learns of the point with its outcome.
    Entry append(const Series& series) {
        Point point = pending_point(series.configuration, series, sweep_plan_);
        point.build = series.default_build;
        record_resources(point,
                         series.kernel != nullptr ? Result<const Kernel*>(series.kernel)
                                                  : fail(ErrorKind::failed, first_error(*point.build)),
                         series.config_of(point.configuration));
        results_.change_unseen([&](Results& results) { results.points.push_back(std::move(point)); });
        return {points().size() - 1, &series};
    }

    /// A point that is well behind the best is dropped after one sample.
    [[nodiscard]] InitialSamples initial_samples() const {
        constexpr double given_up_ratio = 1.3;
        constexpr double quick_kernel_ms = 0.5;
        if (request_.is_thorough || !best_ms_) return {5, std::numeric_limits<double>::max()};
        return {best_ms_ < quick_kernel_ms ? 5 : 2, given_up_ratio * *best_ms_};
    }

    void note_best(const Point& point) {
        const auto cost = cost_of(point);
        if (!cost || (least_cost_ && *cost >= *least_cost_)) return;
        least_cost_ = cost;
        best_ms_ = point.times->median_ms;
    }

    /// Launches the point, unless its time is known or can be foreseen. Gives what the strategy is to learn of it.
    std::optional<double> measure(Entry entry) {
        if (measurer_.take_duplicate(entry)) return cost_of(results_.point(entry.index));
        const bool foresees = least_cost_ && !request_.is_thorough;
        if (const auto foreseen =
                foresees ? cost_by_spills(results_.point(entry.index), points(), *least_cost_) : std::nullopt) {
            results_.change_unseen([&](Results& results) {
                record_outcome(results, results.points[entry.index],
                               {Status::not_launched,
                                "Not launched: points that spill less than this were far slower than the best."});
            });
            return foreseen;
        }
        measurer_.measure(entry, initial_samples());
        // A kernel that skips work would lead the whole search astray, so a leap is checked at once.
        constexpr double leap = 1.25;
        if (const auto cost = cost_of(results_.point(entry.index)); cost && least_cost_ && leap * *cost < *least_cost_)
            std::ignore = measurer_.check_data({&entry, 1});
        return cost_of(results_.point(entry.index));
    }

    std::optional<double> add_point(const Series& series) {
        if (const Series& first = sweep_plan_.series.front(); first.plan() == nullptr && series.plan() != nullptr)
            describe_with(series);
        const Entry entry = append(series);
        const auto cost = series.kernel != nullptr ? measure(entry) : std::nullopt;
        if (results_.point(entry.index).is_pending) {
            results_.change_unseen([](Results& results) { results.points.pop_back(); });
            return std::nullopt;
        }
        results_.change({&entry.index, 1}, [&](Results& results) {
            Point& point = results.points[entry.index];
            point.tried_after_s = Seconds(Clock::now() - start_).count();
            point.build.reset();  // the cache has it
        });
        note_best(results_.point(entry.index));
        return cost;
    }

    /// The fastest few that have not failed a check, or with `is_thorough` all; and the source as written.
    [[nodiscard]] std::set<std::size_t> finalists() const {
        constexpr std::size_t most = 6;
        std::multimap<double, std::size_t> by_cost;
        for (std::size_t i = 0; i < points().size(); ++i)
            if (const Point& point = points()[i];
                is_contender(point) && (request_.is_thorough || measurer_.may_be_named(point)))
                by_cost.emplace(*cost_of(point), i);
        std::set<std::size_t> chosen;
        for (const auto& [cost, index] : by_cost)
            if (request_.is_thorough || (chosen.size() < most && cost <= 1.1 * by_cost.begin()->first))
                chosen.insert(index);
        if (const auto own = results_.default_index(); own && points()[*own].status == Status::ok) chosen.insert(*own);
        return chosen;
    }

    /// Those that fail a check make room for the next.
    Result<> compare_finalists() {
        constexpr int most_passes = 4;
        std::map<std::size_t, Series> compiled;
        for (int pass = 0; pass < most_passes; ++pass) {
            std::vector<std::vector<Entry>> groups;
            for (const std::size_t index : finalists()) {
                const bool is_new = !compiled.contains(index);
                if (is_new) {
                    SPILLWAY_LET(again, compiler_.compile(points()[index].configuration, stop_));
                    results_.change_unseen(
                        [&](Results& results) { results.points[index].build = again.default_build; });
                    compiled.emplace(index, std::move(again));
                }
                const Entry entry{index, &compiled.at(index)};
                if (entry.series->plan() == nullptr) continue;
                if (is_new) measurer_.measure(entry, {5, std::numeric_limits<double>::max()});
                const auto group = std::ranges::find_if(
                    groups, [&](const auto& others) { return share_reference(*others.front().series, *entry.series); });
                (group == groups.end() ? groups.emplace_back() : *group).push_back(entry);
            }
            for (const std::vector<Entry>& group : groups) SPILLWAY_TRY(measurer_.compare(group));
            if (groups.empty()) return {};
            const auto is_named = [&](std::size_t index) {
                return !points()[index].is_withheld && index != results_.default_index();
            };
            const auto is_compared = [&](std::size_t index) { return compiled.contains(index); };
            const std::set<std::size_t> now = finalists();
            if (!std::ranges::any_of(now, is_named) && !std::ranges::all_of(now, is_compared)) continue;
            if (const Series& last = *groups.back().front().series; last.plan()->work == Work{}) count_work(last);
            break;
        }
        return {};
    }

    /// All the points give the same output, so one count serves them all.
    void count_work(const Series& series) {
        const auto count = WorkCounter(pool_.toolchain(), {&series}, stop_).count(launcher_, series);
        if (!count || std::ranges::any_of(points(), &Point::has_different_output)) return;
        std::vector<std::size_t> all(points().size());
        std::ranges::iota(all, std::size_t{0});
        results_.change_unseen([&](Results& results) { record_count(results, all, *count); });
    }

    /// Those of the points that have a stack frame, for the spill map.
    void restore_builds() {
        parallel_for(points().size(), [&](std::size_t i) {
            const Point& point = points()[i];
            if (!point.resources || (point.resources->frame.stack_bytes == 0 && point.resources->callees.empty()))
                return;
            if (const auto again = compiler_.compile(point.configuration, stop_))
                results_.change_unseen([&](Results& results) { results.points[i].build = again->default_build; });
        });
    }

    CompilePool& pool_;
    Launcher& launcher_;
    const SweepRequest& request_;
    const SweepSpace& space_;
    std::stop_token stop_;
    Clock::time_point start_ = Clock::now();

    OpeningGpu opening_;
    SweepPlan sweep_plan_;
    SpaceSummary summary_;
    LiveResults results_;
    SearchCompiler compiler_{pool_, request_, opening_};
    Measurer measurer_{pool_.toolchain(), launcher_, request_, sweep_plan_, results_, stop_};

    std::optional<double> least_cost_;
    std::optional<double> best_ms_;
};

}  // namespace

Result<Results> run_search(CompilePool& pool, Launcher& launcher, const SweepRequest& request, const SweepSpace& space,
                           const std::stop_token& stop, const SweepObserver& observer) {
    return Search(pool, launcher, request, space, stop, observer).run();
}

}  // namespace spillway
