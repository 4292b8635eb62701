#include "engine/sweep/search.hpp"

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/job/launching.hpp"
#include "engine/results/measures.hpp"
#include "engine/sweep/caps.hpp"
#include "engine/sweep/parameters.hpp"
#include "engine/sweep/results_builder.hpp"
#include "engine/sweep/sampling_rounds.hpp"
#include "engine/sweep/search_launcher.hpp"
#include "engine/sweep/search_queue.hpp"
#include "engine/sweep/work_counter.hpp"
#include "engine/worker/compile_pool.hpp"
#include "engine/worker/launcher.hpp"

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

class Search {
public:
    Search(CompilePool& pool, Launcher& launcher, const SweepRequest& request, const SweepSpace& space,
           const std::stop_token& stop, const SweepObserver& observer)
        : pool_(pool),
          launcher_(launcher),
          request_(request),
          space_(space),
          stop_(stop),
          observer_(observer),
          target_(std::async(std::launch::async, [this] { return open_gpu(); })) {}

    Result<Results> run() {
        const Budget budget = request_.axes.budget.value_or(Budget{});
        if (!request_.axes.budget && space_.space.allowed.size() > max_points) return too_many_points();
        const std::size_t most = std::min(budget.points.value_or(max_search_points), space_.space.allowed.size());
        results_.space = {space_.size, space_.space.allowed.size(), true, request_.axes.typed,
                          budget.seconds ? 0 : most};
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
            SearchQueue queue(space_, strategy, compiler_,
                              most - std::min(most, std::max(known, results_.points.size())), at_once, !request_.gpu);
            SPILLWAY_TRY(start_with(own.get()));
            while (const auto next = is_over() ? std::nullopt : queue.take(deadline, stop_)) {
                SPILLWAY_TRY(next->series);
                queue.report({next->combination, add_point(*next->series)});
            }
        }
        if (sweep_plan_.gpu && !is_over()) SPILLWAY_TRY(measure_finalists());
        results_.cancelled = is_over();
        if (results_.cancelled && !stop_.stop_requested()) results_.why_not_launched = launcher_.loss()->message;
        note_poor_guess(results_);
        publish_whole();
        return std::move(results_);
    }

private:
    std::optional<Target> open_gpu() {
        std::optional<Target> target;
        sweep_plan_.gpu = request_.gpu.and_then([&](const Gpu& gpu) -> Result<Gpu> {
            auto support = std::async(std::launch::async, [&] { return compile_support(pool_, gpu, stop_); });
            SPILLWAY_LET(free_bytes, launcher_.open(gpu.index, stop_));
            SPILLWAY_LET(cubin, support.get());
            sweep_plan_.support_cubin = std::move(cubin);
            target = Target{gpu, free_bytes};
            return gpu;
        });
        return target;
    }

    [[nodiscard]] bool is_over() const { return stop_.stop_requested() || (sweep_plan_.gpu && launcher_.loss()); }

    void publish_whole() const {
        if (observer_) observer_({std::make_shared<const Results>(results_)});
    }

    [[nodiscard]] Configuration own_configuration() const {
        return {request_.axes.built_cap, space_.configuration_of(space_.space.allowed.front()).variant};
    }

    /// Gives how many of its points are in this space.
    std::size_t take_earlier(Strategy& strategy) {
        std::set<Combination> seen;
        if (request_.earlier) results_.points = request_.earlier->points;
        double spent = 0;
        for (const Point& point : results_.points) {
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
        Results described = describe_sweep(request_.job, sweep_plan_);
        described.points = std::move(results_.points);
        described.space = results_.space;
        if (series.configuration != own_configuration()) described.options.instance.clear();
        results_ = std::move(described);
        publish_whole();
    }

    Result<> start_with(const Result<Series>& own) {
        SPILLWAY_TRY(own);
        const bool can_launch = target_.get().has_value();
        if (request_.earlier) SPILLWAY_TRY(sweep_plan_.gpu);
        describe_with(*own);
        const Scope scope = scope_of(own->job);
        const auto is_excluded = [&](const std::string& restriction) { return scope.evaluate(restriction) == 0; };
        if (!can_launch || own->plan() == nullptr || std::ranges::any_of(request_.axes.restrictions, is_excluded))
            return {};
        Point point = compiled_point(*own);
        const Outcome outcome = launches_.launch(*own, std::nullopt);
        if (is_over()) return {};
        record_outcome(results_, point, outcome);
        if (outcome.status != Status::ok) results_.remarks.push_back("The source as written failed: " + outcome.cause);
        if (const LaunchPlan& plan = *own->plan(); plan.capture)
            record_replay(results_, plan, launcher_.launch(OriginalTrial{plan.timing, plan.tolerance}, stop_));
        results_.default_point = point;
        publish_whole();
        return {};
    }

    [[nodiscard]] Point compiled_point(const Series& series) const {
        Point point = pending_point(series.configuration, series, sweep_plan_);
        point.build = series.default_build;
        if (series.kernel == nullptr) {
            record_resources(point, fail(ErrorKind::failed, first_error(*point.build)), std::nullopt);
            return point;
        }
        record_resources(point, series.kernel, series.planning->config);
        point.code_hash = StoredHash::of(code_identity(point.build->cubin, *series.kernel));
        return point;
    }

    void note_best(const Point& point) {
        const auto cost = cost_of(point);
        if (!cost || (least_cost_ && *cost >= *least_cost_)) return;
        least_cost_ = cost;
        best_ms_ = point.times->median_ms;
    }

    /// Launches the point, unless its time is known or can be foreseen. Gives what the strategy is to learn of it.
    std::optional<double> measure(const Series& series, Point& point) {
        const std::string identity = launches_.identity_of(series);
        if (const auto twin = first_with_identity_.find(identity); twin != first_with_identity_.end()) {
            const Point& first = results_.points[twin->second];
            record_outcome(results_, point,
                           {first.status, first.cause, first.times ? first.times->samples_ms : std::vector<double>(),
                            first.driver_blocks_per_sm});
            point.same_as = twin->second;
            point.notes.push_back(fmt("The code and the launch are those of '{}'.", label_of(first.configuration)));
            return cost_of(point);
        }
        if (const auto foreseen = least_cost_ ? cost_by_spills(point, results_.points, *least_cost_) : std::nullopt) {
            record_outcome(results_, point,
                           {Status::not_launched,
                            "Not launched: points that spill less than this were far slower than the best."});
            return foreseen;
        }
        record_outcome(results_, point, launches_.launch(series, best_ms_));
        if (const std::string known = launches_.identity_of(series);
            !known.empty() && point.status != Status::not_launched)
            first_with_identity_[known] = results_.points.size();
        return cost_of(point);
    }

    std::optional<double> add_point(const Series& series) {
        if (const Series& first = sweep_plan_.series.front(); first.plan() == nullptr && series.plan() != nullptr)
            describe_with(series);
        const std::size_t remarks = results_.remarks.size();
        Point point = compiled_point(series);
        const auto cost = series.kernel != nullptr ? measure(series, point) : std::nullopt;
        if (point.status == Status::not_launched && is_over()) return std::nullopt;
        point.tried_after_s = Seconds(Clock::now() - start_).count();
        point.build.reset();  // the cache has it
        note_best(point);
        results_.points.push_back(point);
        if (observer_)
            observer_({.points = {{results_.points.size() - 1, point}},
                       .new_remarks = {results_.remarks.begin() + static_cast<std::ptrdiff_t>(remarks),
                                       results_.remarks.end()},
                       .timer_floor_ms = results_.timer_floor_ms});
        return cost;
    }

    /// The fastest few, and last the source as written.
    std::vector<Point*> finalists() {
        constexpr std::size_t most = 6;
        std::vector<Point*> points;
        for (Point& point : results_.points)
            if (is_contender(point) && *cost_of(point) <= 1.1 * *least_cost_) points.push_back(&point);
        std::ranges::sort(points, {}, [](const Point* point) { return cost_of(*point); });
        points.resize(std::min(points.size(), most));
        if (!points.empty() && results_.default_point && results_.default_point->status == Status::ok)
            points.push_back(&*results_.default_point);
        return points;
    }

    Result<> measure_finalists() {
        std::vector<Point*> points;
        std::vector<Series> series;
        std::vector<Candidate> candidates;
        for (Point* point : finalists()) {
            const auto again = compiler_.compile(point->configuration, stop_);
            if (is_over()) return {};
            SPILLWAY_TRY(again);
            if (again->plan() == nullptr || (!series.empty() && !share_reference(series.front(), *again))) continue;
            const Outcome outcome = launches_.launch(*again, best_ms_);
            if (is_over()) return {};
            record_outcome(results_, *point, outcome);
            if (outcome.status != Status::ok) continue;
            const bool is_own = results_.default_point && point == &*results_.default_point;
            points.push_back(point);
            series.push_back(*again);
            candidates.push_back({*point->times, point->times->median_ms / *cost_of(*point), true, is_own});
        }
        if (series.empty()) return {};
        const SamplingObserver observer{
            [&](std::size_t i, const Result<Times>& times) { record_times(*points[i], times); },
            [&](const std::vector<std::string>& remarks) { add_new(results_.remarks, remarks); }};
        std::ignore = run_rounds(
            launcher_, AdaptiveSampler(std::move(candidates), request_.is_thorough),
            [&](std::size_t i) { return *make_launch(*series[i].default_build, series[i].plan()->call); },
            series.front().plan()->timing, observer, stop_);
        for (Point& point : results_.points) {
            if (const Point* first = point.same_as ? &results_.points[*point.same_as] : nullptr)
                std::tie(point.status, point.cause, point.times) = std::tie(first->status, first->cause, first->times);
        }
        if (series.back().plan()->work == Work{}) count_work(series.back());
        return {};
    }

    /// All the points give the same output, so one count serves them all.
    void count_work(const Series& series) {
        const auto count = WorkCounter(pool_.toolchain(), {&series}, stop_).count(launcher_, series);
        if (!count || std::ranges::any_of(results_.points, &Point::is_apart)) return;
        const bool has_default = results_.default_point.has_value();
        if (has_default) results_.points.push_back(*results_.default_point);
        std::vector<std::size_t> all(results_.points.size());
        std::ranges::iota(all, std::size_t{0});
        record_count(results_, all, *count);
        if (!has_default) return;
        results_.default_point = results_.points.back();
        results_.points.pop_back();
    }

    CompilePool& pool_;
    Launcher& launcher_;
    const SweepRequest& request_;
    const SweepSpace& space_;
    std::stop_token stop_;
    const SweepObserver& observer_;
    Clock::time_point start_ = Clock::now();

    SweepPlan sweep_plan_;  // its GPU is known once `target_` is
    std::shared_future<std::optional<Target>> target_;
    SearchCompiler compiler_{pool_, request_, target_};
    SearchLauncher launches_{launcher_, sweep_plan_, stop_};

    Results results_;
    std::map<std::string, std::size_t> first_with_identity_;
    std::optional<double> least_cost_;
    std::optional<double> best_ms_;
};

}  // namespace

Result<Results> run_search(CompilePool& pool, Launcher& launcher, const SweepRequest& request, const SweepSpace& space,
                           const std::stop_token& stop, const SweepObserver& observer) {
    return Search(pool, launcher, request, space, stop, observer).run();
}

}  // namespace spillway
