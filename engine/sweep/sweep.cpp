#include "engine/sweep/sweep.hpp"

#include <algorithm>
#include <ctime>
#include <future>
#include <numeric>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/sweep/groundwork.hpp"
#include "engine/sweep/launching.hpp"
#include "engine/sweep/spill_map.hpp"
#include "engine/sweep/work_counter.hpp"

namespace spillway {
namespace {

std::string utc_now() {
    const std::time_t now = std::time(nullptr);
    std::tm parts{};
    std::string text(32, '\0');
    text.resize(std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts)));
    return text;
}

template <class T>
void add_new(std::vector<T>& list, const std::vector<T>& more) {
    for (const T& item : more)
        if (!std::ranges::contains(list, item)) list.push_back(item);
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

/// The results as they are handed out, with the source as it stands beside the points that were asked for.
Results published(Results results, const Groundwork& ground) {
    const auto standing = std::ranges::find(results.points, ground.standing, &Point::recipe);
    if (standing == results.points.end() || !results.gpu) return results;
    results.standing = *standing;
    results.standing->same_as.reset();
    if (ground.standing_is_extra) erase_point(results.points, standing - results.points.begin());
    return results;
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
          observer_(observer) {
        describe_sweep();
        list_points();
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
            for (const std::size_t index : order_) {
                slots_[index].compiled.get_future().wait();
                if (!stop_.stop_requested()) finish(index);
            }
        }
        change([&] {
            for (Point& point : results_.points) {
                if (!std::exchange(point.is_pending, false)) continue;
                point.cause = "Cancelled.";
                results_.cancelled = true;
            }
        });
        if (request_.maps_spills && !stop_.stop_requested()) map_spills();
        return published(std::move(results_), ground_);
    }

private:
    /// What the sweep keeps beside each point.
    struct Slot {
        const Series* series = nullptr;
        const Series* baseline = nullptr;  // the first series that must give the same output
        std::size_t compiles_with = 0;     // the first point with the same build
        std::string code;
        std::promise<void> compiled;
    };

    void describe_sweep() {
        const auto sound =
            std::ranges::find_if(ground_.series, [](const Series& series) { return series.kernel != nullptr; });
        const Series& first = sound == ground_.series.end() ? ground_.series.front() : *sound;
        const Job& job = request_.job;
        results_ = {.kernel = first.kernel != nullptr ? unique_name(*first.natural, *first.kernel) : job.kernel,
                    .source = job.source,
                    .experiment = job.experiment.text,
                    .options = job.options,
                    .compiler_version = first.natural->compiler_version,
                    .created = utc_now(),
                    .remarks = remarks_on(ground_.series)};
        results_.options.cap.reset();
        results_.options.compiler = first.natural->compiler;
        if (first.recipe.variant.empty()) results_.options.instance = first.natural->options.instance;
        if (ground_.gpu) results_.ceilings = cached_ceilings(*ground_.gpu);
        if (ground_.gpu)
            results_.gpu = *ground_.gpu;
        else
            results_.why_not_launched = ground_.gpu.error().message;
        for (const Series& series : ground_.series) {
            add_new(results_.diagnostics, series.natural->diagnostics);
            if (series.planning) add_new(results_.guesses, guesses_in(series.planning->fields));
            if (const LaunchPlan* plan = series.plan()) results_.timing = plan->timing;
        }
    }

    /// Points are listed as they were asked for. They are worked on with the series that share a baseline together,
    /// and each series' least constrained build first: that one is the baseline, and likely the quickest.
    void list_points() {
        for (const Series& series : ground_.series) {
            const auto twin = std::ranges::find_if(ground_.series, [&](const Series& other) {
                return &other == &series || share_baseline(other, series);
            });
            for (const Recipe& recipe : series.points) {
                Point& point = results_.points.emplace_back(recipe);
                if (series.kernel != nullptr) point.kernel = unique_name(*series.natural, *series.kernel);
                if (series.plan() != nullptr) point.work = series.plan()->work;
                point.is_apart = is_apart(series, ground_.series.front());
                if (series.planning && series.planning->shape) point.block = threads_in(series.planning->shape->block);
                slots_.push_back({&series, &*twin});
            }
        }
        order_.resize(slots_.size());
        std::ranges::iota(order_, std::size_t{0});
        std::ranges::stable_sort(order_, {}, [&](std::size_t i) {
            const Recipe& recipe = results_.points[i].recipe;
            return std::tuple(slots_[i].baseline, slots_[i].series, recipe.padding_bytes, -cap_rank(recipe.cap));
        });
        std::map<std::pair<const Build*, Cap>, std::size_t> builds;
        for (const std::size_t i : order_)
            slots_[i].compiles_with =
                builds.try_emplace({slots_[i].series->natural.get(), results_.points[i].recipe.cap}, i).first->second;
    }

    template <class Change>
    void change(const Change& apply) {
        const std::scoped_lock lock(mutex_);
        apply();
        if (observer_) observer_(published(results_, ground_));
    }

    Result<std::shared_ptr<const Build>> build_of(const Series& series, Cap cap) {
        if (!cap || series.kernel == nullptr) return series.natural;
        CompileOptions options = series.natural->options;
        options.cap = cap;
        SPILLWAY_LET(build, pool_.compile(series.job.source, options, stop_));
        return std::make_shared<const Build>(std::move(build));
    }

    /// With the point's unused shared memory.
    [[nodiscard]] std::optional<Shape> shape_of(std::size_t index) const {
        auto shape = slots_[index].series->planning->shape;
        if (shape) shape->shared_bytes += results_.points[index].recipe.padding_bytes;
        return shape;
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
                results_.points[index].build = build.value_or(nullptr);
                record_counts(index, kernel);
                slots_[index].compiled.set_value();
            }
        });
    }

    void record_counts(std::size_t index, const Result<const Kernel*>& kernel) {
        Point& point = results_.points[index];
        if (kernel) {
            point.resources = (*kernel)->resources;
            point.notes = cap_notes(*point.build, **kernel);
            if (const auto shape = shape_of(index))
                point.occupancy = occupancy_of(results_.options.arch, *point.resources, *shape);
        } else if (kernel.error().kind != ErrorKind::cancelled) {
            point.status = Status::compile_error;
            point.cause = kernel.error().message;
            point.is_pending = false;
        }
    }

    /// An earlier point of the same series with the same code and launch. Different variants are each launched, even
    /// if they come to the same code.
    [[nodiscard]] std::optional<std::size_t> twin_of(std::size_t index) const {
        for (const std::size_t other : order_) {
            if (other == index) break;
            if (slots_[other].series == slots_[index].series && slots_[other].code == slots_[index].code &&
                results_.points[other].recipe.padding_bytes == results_.points[index].recipe.padding_bytes)
                return other;
        }
        return std::nullopt;
    }

    Outcome launch(std::size_t index) {
        const Slot& slot = slots_[index];
        const auto attempt = [&]() -> Result<Outcome> {
            SPILLWAY_LET(plan, slot.series->planning->plan.transform([](const LaunchPlan& made) { return &made; }));
            SPILLWAY_TRY(check_block(shape_of(index)->block));
            if (const auto& occupancy = results_.points[index].occupancy;
                !ground_.gpu && occupancy && occupancy->blocks_per_sm == 0)
                return bad_input(describe(*occupancy));
            if (!ground_.gpu) return Outcome{.status = Status::not_launched};

            if (prepared_ != slot.baseline)
                SPILLWAY_TRY(
                    prepare_launches(launcher_, *ground_.gpu, ground_.support_cubin, *slot.series->natural, *plan));
            prepared_ = slot.baseline;
            SPILLWAY_LET(launch, make_launch(*results_.points[index].build, plan->call));
            launch.call.shape.shared_bytes = shape_of(index)->shared_bytes;
            return launcher_.launch({launch, plan->timing, plan->tolerance}, stop_);
        };
        const auto outcome = attempt();
        return outcome ? *outcome : Outcome{.status = Status::invalid_launch, .cause = outcome.error().message};
    }

    void finish(std::size_t index) {
        Point& point = results_.points[index];
        if (!point.resources) return;
        const Series& series = *slots_[index].series;
        const auto twin = twin_of(index);
        const Outcome outcome = twin ? outcomes_.at(*twin) : outcomes_[index] = launch(index);
        if (stop_.stop_requested() && outcome.status == Status::not_launched) return;
        const bool has_no_effect =
            point.recipe.cap && slots_[index].code == code_identity(series.natural->cubin, *series.kernel);
        change([&] {
            point.same_as = twin;
            if (has_no_effect)
                point.notes.emplace_back("No effect: the code is the same as with no cap.");
            else if (twin)
                point.notes.push_back(
                    fmt("The code is the same as with cap {}.", to_string(results_.points[*twin].recipe.cap)));
            if (point.recipe.padding_bytes > 0)
                point.notes.emplace_back("Unused shared memory also leaves less L1 cache.");
            record(point, outcome);
        });
        if (outcome.status != Status::ok) return;
        if (const auto count = counter_->count(launcher_, series))
            change([&] { record_count(results_, series, *count); });
    }

    void map_spills() {
        auto uses = find_local_uses(pool_.toolchain(), results_.points, stop_);
        change([&] {
            for (std::size_t i = 0; i < uses.size(); ++i) results_.points[i].local_uses = std::move(uses[i]);
        });
    }

    void record(Point& point, const Outcome& outcome) {
        point.is_pending = false;
        point.status = outcome.status;
        point.cause = outcome.cause;
        point.times = summarize(outcome.samples_ms);
        point.driver_blocks_per_sm = outcome.blocks_per_sm;
        add_new(results_.remarks, outcome.remarks);
        if (results_.printed.empty()) results_.printed = outcome.printed;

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

    CompilePool& pool_;
    Launcher& launcher_;
    const SweepRequest& request_;
    const Groundwork& ground_;
    std::stop_token stop_;
    const SweepObserver& observer_;

    std::mutex mutex_;  // for changes to the results; a point belongs to its compile until that is done
    Results results_;
    std::vector<Slot> slots_;
    std::vector<std::size_t> order_;
    std::map<std::size_t, Outcome> outcomes_;
    const Series* prepared_ = nullptr;
    std::optional<WorkCounter> counter_;
};

}  // namespace

Result<Results> run_sweep(CompilePool& pool, Launcher& launcher, const SweepRequest& request,
                          const std::stop_token& stop, const SweepObserver& observer) {
    SPILLWAY_LET(ground, lay_groundwork(pool, launcher, request, stop));
    return Sweep(pool, launcher, request, ground, stop, observer).run();
}

}  // namespace spillway
