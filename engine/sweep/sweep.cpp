#include "engine/sweep/sweep.hpp"

#include <algorithm>
#include <ctime>
#include <future>
#include <numeric>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/sweep/groundwork.hpp"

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

const LaunchPlan* plan_of(const Variant& variant) {
    return variant.planning && variant.planning->plan ? &*variant.planning->plan : nullptr;
}

/// Whether two variants have the same inputs, and so must give the same output.
bool share_inputs(const Variant& a, const Variant& b) {
    const LaunchPlan* first = plan_of(a);
    const LaunchPlan* second = plan_of(b);
    return first != nullptr && second != nullptr && first->workload == second->workload &&
           first->setup == second->setup;
}

bool are_all_alike(const std::vector<Variant>& variants) {
    const Variant& first = variants.front();
    return variants.size() > 1 && std::ranges::all_of(variants, [&](const Variant& other) {
               return share_inputs(first, other) && first.planning->shape == other.planning->shape &&
                      plan_of(first)->call == plan_of(other)->call &&
                      code_identity(first.natural->cubin, *first.kernel) ==
                          code_identity(other.natural->cubin, *other.kernel);
           });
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
        return std::move(results_);
    }

private:
    /// What the sweep keeps beside each point.
    struct Slot {
        const Variant* variant = nullptr;
        const Variant* inputs = nullptr;  // the first variant that has the same inputs
        std::string code;
        std::promise<void> compiled;
    };

    void describe_sweep() {
        const auto sound =
            std::ranges::find_if(ground_.variants, [](const Variant& variant) { return variant.kernel != nullptr; });
        const Variant& first = sound == ground_.variants.end() ? ground_.variants.front() : *sound;
        const Job& job = request_.job;
        results_ = {.kernel = first.kernel != nullptr ? unique_name(*first.natural, *first.kernel) : job.kernel,
                    .source = job.source,
                    .experiment = job.experiment.text,
                    .options = job.options,
                    .compiler_version = first.natural->compiler_version,
                    .created = utc_now()};
        results_.options.cap.reset();
        results_.options.compiler = first.natural->compiler;
        results_.options.instance = first.natural->options.instance;
        if (ground_.gpu)
            results_.gpu = *ground_.gpu;
        else
            results_.why_not_launched = ground_.gpu.error().message;
        if (are_all_alike(ground_.variants))
            results_.remarks.emplace_back("Every variant comes to the same code. Does the source use the varied name?");
        for (const Variant& variant : ground_.variants) {
            add_new(results_.diagnostics, variant.natural->diagnostics);
            if (!variant.remark.empty()) add_new(results_.remarks, {variant.remark});
            if (variant.planning) add_new(results_.guesses, guesses_in(variant.planning->fields));
            if (const LaunchPlan* plan = plan_of(variant)) results_.timing = plan->timing;
        }
    }

    /// Points are listed as they were asked for. They are worked on with the variants that share inputs together,
    /// and each variant's least constrained build first: that one is the baseline, and likely the quickest.
    void list_points() {
        for (const Variant& variant : ground_.variants) {
            const auto twin = std::ranges::find_if(ground_.variants, [&](const Variant& other) {
                return &other == &variant || share_inputs(other, variant);
            });
            const LaunchPlan* plan = plan_of(variant);
            for (const Cap cap : variant.caps) {
                Point& point = results_.points.emplace_back(
                    Point{.cap = cap, .variant = variant.defines, .work = plan != nullptr ? plan->work : Work{}});
                if (variant.planning && variant.planning->shape)
                    point.block = static_cast<int>(std::min(variant.planning->shape->block.volume(), 2e9));
                slots_.push_back({&variant, &*twin});
            }
        }
        order_.resize(slots_.size());
        std::ranges::iota(order_, std::size_t{0});
        std::ranges::stable_sort(order_, {}, [&](std::size_t i) {
            const Cap cap = results_.points[i].cap;
            return std::tuple(slots_[i].inputs, slots_[i].variant, cap.has_value(), -cap.value_or(0));
        });
    }

    template <class Change>
    void change(const Change& apply) {
        const std::scoped_lock lock(mutex_);
        apply();
        if (observer_) observer_(results_);
    }

    Result<std::shared_ptr<const Build>> build_of(const Variant& variant, Cap cap) {
        if (!cap || variant.kernel == nullptr) return variant.natural;
        CompileOptions options = variant.natural->options;
        options.cap = cap;
        SPILLWAY_LET(build, pool_.compile(request_.job.source, options, stop_));
        return std::make_shared<const Build>(std::move(build));
    }

    void compile(std::size_t index) {
        Slot& slot = slots_[index];
        Point& point = results_.points[index];
        const auto build = build_of(*slot.variant, point.cap);
        const auto kernel = build.and_then([&](const auto& made) -> Result<const Kernel*> {
            return made->succeeded ? find_kernel(*made, slot.variant->kernel->signature)
                                   : fail(ErrorKind::failed, first_error(*made));
        });
        if (kernel) slot.code = code_identity((*build)->cubin, **kernel);
        change([&] {
            point.build = build.value_or(nullptr);
            if (kernel) {
                point.resources = (*kernel)->resources;
                point.notes = cap_notes(**build, **kernel);
                if (const auto& shape = slot.variant->planning->shape)
                    point.occupancy = occupancy_of(results_.options.arch, *point.resources, *shape);
            } else if (kernel.error().kind != ErrorKind::cancelled) {
                point.status = Status::compile_error;
                point.cause = kernel.error().message;
                point.is_pending = false;
            }
        });
        slot.compiled.set_value();
    }

    /// An earlier point of the same variant with the same code. Different variants are each launched, even if they
    /// come to the same code.
    [[nodiscard]] std::optional<std::size_t> twin_of(std::size_t index) const {
        for (const std::size_t other : order_) {
            if (other == index) break;
            if (slots_[other].variant == slots_[index].variant && slots_[other].code == slots_[index].code)
                return other;
        }
        return std::nullopt;
    }

    Outcome launch(std::size_t index) {
        const Slot& slot = slots_[index];
        const auto attempt = [&]() -> Result<Outcome> {
            SPILLWAY_TRY(slot.variant->planning->plan);
            SPILLWAY_TRY(check_block(slot.variant->planning->shape->block));
            if (const auto& occupancy = results_.points[index].occupancy;
                !ground_.gpu && occupancy && occupancy->blocks_per_sm == 0)
                return bad_input(
                    fmt("Not one block fits on a multiprocessor, for lack of {}.", describe(occupancy->limiters)));
            if (!ground_.gpu) return Outcome{.status = Status::not_launched};
            const LaunchPlan& plan = *plan_of(*slot.variant);
            if (prepared_ != slot.inputs)
                SPILLWAY_TRY(
                    prepare_launches(launcher_, *ground_.gpu, ground_.support_cubin, *slot.variant->natural, plan));
            prepared_ = slot.inputs;
            SPILLWAY_LET(call, make_launch(*results_.points[index].build, plan.call));
            return launcher_.launch({call, plan.timing, plan.tolerance}, stop_);
        };
        const auto outcome = attempt();
        return outcome ? *outcome : Outcome{.status = Status::invalid_launch, .cause = outcome.error().message};
    }

    void finish(std::size_t index) {
        Point& point = results_.points[index];
        if (!point.resources) return;
        const Variant& variant = *slots_[index].variant;
        const auto twin = twin_of(index);
        const Outcome outcome = twin ? outcomes_.at(*twin) : outcomes_[index] = launch(index);
        if (stop_.stop_requested() && outcome.status == Status::not_launched) return;
        const bool has_no_effect =
            point.cap && slots_[index].code == code_identity(variant.natural->cubin, *variant.kernel);
        change([&] {
            point.same_as = twin;
            if (has_no_effect)
                point.notes.emplace_back("No effect: the code is the same as with no cap.");
            else if (twin)
                point.notes.push_back(
                    fmt("The code is the same as with cap {}.", to_string(results_.points[*twin].cap)));
            record(point, outcome);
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
    const Variant* prepared_ = nullptr;
};

}  // namespace

Result<Results> run_sweep(CompilePool& pool, Launcher& launcher, const SweepRequest& request,
                          const std::stop_token& stop, const SweepObserver& observer) {
    SPILLWAY_LET(ground, lay_groundwork(pool, launcher, request, stop));
    return Sweep(pool, launcher, request, ground, stop, observer).run();
}

}  // namespace spillway
