#include "engine/optimize/kernel_optimizer.hpp"

#include <future>

#include "engine/base/log.hpp"
#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/job/launching.hpp"
#include "engine/optimize/observing.hpp"
#include "engine/optimize/recorded_launches.hpp"
#include "engine/profile/variables.hpp"
#include "engine/sweep/headroom.hpp"
#include "engine/sweep/results_builder.hpp"

namespace spillway {

namespace {

SourceChange change_of(const KernelSyntax& syntax, std::vector<SourceEdit> edits) {
    SourceChange change{std::move(edits)};
    for (const auto& file : syntax.files)
        if (std::ranges::contains(change.edits, file->path(), &SourceEdit::file))
            change.originals.emplace_back(file->path(), file->text());
    return change;
}

class KernelOptimizer {
public:
    KernelOptimizer(CompilePool& pool, Launcher& launcher, const OptimizeOptions& options, const KernelContext& context,
                    std::vector<RecordedLaunch> launches, std::stop_token stop)
        : pool_(pool),
          launcher_(launcher),
          options_(options),
          context_(context),
          launches_(std::move(launches)),
          stop_(std::move(stop)),
          measurer_(pool.toolchain(), launcher, launches_.front().request, launches_.front().sweep_plan,
                    options.on_results, stop_) {}

    Result<> run(KernelOptimization& result) {
        SPILLWAY_TRY(prepare());
        options_.on_progress(
            fmt("Trying {} of {}", count_of(kernel_->rewrites.size(), "rewrite", "rewrites"), result.name));
        search_.explore(deadline_in(options_.budget / 2));
        SPILLWAY_TRY(choose(result));
        SPILLWAY_TRY(try_inexact(result));
        list_rejected(result);
        if (result.edits.empty()) add_limit(result);
        if (constexpr double suspicious = 10; result.speedup > suspicious)
            result.remarks.emplace_back(
                "A gain this large can mean that the compiler now leaves out work that was repeated. The output is the "
                "same, but if the repeats are the point, as in a benchmark, do not apply the patch.");
        result.results = std::make_shared<const Results>(measurer_.results());
        result.candidates = search_.times().size();
        return {};
    }

private:
    [[nodiscard]] const Series& own() const { return measurer_.own_series(); }

    [[nodiscard]] Result<BuiltCandidate> build(const RewriteSet& combination, std::optional<KeptHeaders> slice,
                                               const std::stop_token& stop) const {
        return build_candidate(pool_, own().job, *kernel_, combination, slice, stop);
    }

    Result<> observe_launches() {
        const Job& job = own().job;
        SPILLWAY_LET(syntax, syntax_of(job.source, *own().default_build, *own().kernel));
        if (const fs::path& file = syntax.definition.file().path(); !context_.may_edit(file))
            return fail(
                ErrorKind::failed,
                fmt("It is defined in {}, outside the current folder. Run Spillway in a folder that holds that file.",
                    file.string()));
        SPILLWAY_LET(interface, pool_.describe(job.source, *own().default_build, stop_));
        const Outline outline;
        const Signature* signature = Subject{*own().default_build, *own().kernel, outline, &interface}.signature();
        std::vector<const Series*> series;
        series.reserve(launches_.size());
        for (const RecordedLaunch& launch : launches_) series.push_back(&launch.sweep_plan.series.front());
        LaunchSummary program =
            launches_.front().capture.value_or(Capture{}).in_program.value_or(KernelInProgram{}).summary;
        add_new(program.overlaps, context_.overlaps);
        if (const auto& capture = launches_.front().capture) add_new(program.overlaps, overlaps_in(*capture));
        kernel_->syntax = std::move(syntax);
        kernel_->observed = observe(series, signature != nullptr ? *signature : Signature{}, program, options_.gpu);
        return {};
    }

    /// The GPU loads the launch while the slices and the counting copy compile.
    Result<> prepare() {
        constexpr double longest_counted_ms = 30;
        constexpr double same_time = 0.07;
        SPILLWAY_TRY(observe_launches());
        auto copy = std::async(std::launch::async, [&] {
            return make_counting_copy(pool_.toolchain(), *own().default_build, *own().kernel, own().plan()->call.config,
                                      ProfileLevel::lines, stop_);
        });
        std::map<KeptHeaders, std::future<Result<BuiltCandidate>>> slices;
        for (const KeptHeaders kept : {KeptHeaders::cuda, KeptHeaders::cuda_and_c})
            slices[kept] = std::async(std::launch::async, [this, kept] { return build({}, kept, stop_); });
        SPILLWAY_TRY(measurer_.measure_own());
        const double own_ms = measurer_.point(0).times->median_ms;
        for (auto& [kept, future] : slices) {
            const auto candidate = future.get();
            if (slice_ || !candidate) continue;
            const Point& point = measurer_.point(measurer_.measure(*candidate));
            if (point.status == Status::ok && point.times &&
                std::abs((point.times->median_ms / own_ms) - 1) < same_time)
                slice_ = kept;
        }
        SPILLWAY_LOG(sweep, "slice {}", slice_ ? std::to_underlying(*slice_) : -1);
        if (const auto made = copy.get(); made && own_ms < longest_counted_ms) counts_ = measurer_.count(*made);
        if (counts_) kernel_->observed.lines = observed_lines(*counts_);
        kernel_->rewrites = rewrites_for(kernel_->syntax, kernel_->observed);
        std::erase_if(kernel_->rewrites, [&](const Rewrite& rewrite) {
            PatchDraft draft;
            rewrite.values.front().apply(draft);
            return !std::ranges::all_of(draft.edits, context_.may_edit, &SourceEdit::file);
        });
        return {};
    }

    /// Launches each as soon as it has compiled.
    RewriteSetTimes time(const std::vector<RewriteSet>& combinations, Clock::time_point deadline) {
        std::vector<std::promise<Result<BuiltCandidate>>> built(combinations.size());
        const std::jthread compilers([&](const std::stop_token& done) {
            const std::stop_source either;
            const std::stop_callback on_done(done, [&] { std::stop_source(either).request_stop(); });
            const std::stop_callback on_stop(stop_, [&] { std::stop_source(either).request_stop(); });
            parallel_for(built.size(), [&](std::size_t i) {
                built[i].set_value(either.stop_requested() ? cancelled()
                                                           : build(combinations[i], slice_, either.get_token()));
            });
        });
        RewriteSetTimes times;
        for (auto [combination, promise] : std::views::zip(combinations, built)) {
            auto future = promise.get_future();
            if (stop_.stop_requested() || Clock::now() > deadline ||
                (deadline != Clock::time_point::max() && future.wait_until(deadline) == std::future_status::timeout))
                break;
            const auto candidate = future.get();
            const Point* point = candidate ? &measurer_.point(measurer_.measure(*candidate)) : nullptr;
            const bool has_run = point != nullptr && point->status == Status::ok && point->times;
            times[combination] = has_run ? std::optional(point->times->median_ms) : std::nullopt;
            if (!has_run) failures_[combination] = point != nullptr ? point->cause : candidate.error().message;
            SPILLWAY_LOG(sweep, "{}: {}", kernel_->label_of(combination),
                         has_run ? format_number(point->times->median_ms) : failures_[combination]);
        }
        return times;
    }

    /// Gives its speedup, and makes it the result if that is enough.
    Result<double> offer(const RewriteSet& combination, std::optional<double> tolerance, KernelOptimization& result) {
        options_.on_progress("Checking " + kernel_->label_of(combination));
        SPILLWAY_LET(candidate, build(combination, std::nullopt, stop_));
        SPILLWAY_LET(speedup,
                     speedup_on_all(launches_, measurer_, candidate, tolerance, pool_.toolchain(), launcher_, stop_));
        if (speedup < least_patch_speedup * result.speedup.value_or(1)) return speedup;
        chosen_ = combination;
        result.patched_name = candidate.kernel->name;
        result.launches = launches_.size();
        result.speedup = speedup;
        result.change = change_of(kernel_->syntax, candidate.edits);
        result.edits.clear();
        for (const auto& [index, value] : combination) {
            const Rewrite& rewrite = kernel_->rewrites[index];
            result.edits.emplace_back(rewrite.kind, rewrite.values[value].label,
                                      rewrite.location.file(own().job.source.path), rewrite.location.line(),
                                      rewrite.reason, rewrite.assumes, speedup_from(index));
        }
        const auto limit = candidate.has_added_limit ? candidate.draft.register_limit : std::nullopt;
        if (limit)
            result.remarks = {
                fmt("The patch also limits the kernel to {} registers, so that every block that could be launched "
                    "before still can.",
                    *limit)};
        result.change_with = [kernel = kernel_, combination, limit](const std::vector<bool>& chosen) {
            RewriteSet some;
            for (const auto& [entry, is_chosen] : std::views::zip(combination, chosen))
                if (is_chosen) some.insert(entry);
            PatchDraft draft = kernel->draft_of(some);
            if (limit && !some.empty()) draft.register_limit = limit;
            return edits_for(draft, kernel->syntax, kernel->observed).transform([&](std::vector<SourceEdit> edits) {
                return change_of(kernel->syntax, std::move(edits));
            });
        };
        return speedup;
    }

    [[nodiscard]] std::optional<double> speedup_from(std::size_t rewrite) const {
        const auto inexact = inexact_speedups_.find(rewrite);
        return inexact != inexact_speedups_.end() ? inexact->second : search_.speedup_from(exact_, rewrite);
    }

    /// If the best fails a check, the kind of edit that is likeliest to blame is ruled out, and the next best is tried.
    Result<> choose(KernelOptimization& result) {
        constexpr int most_attempts = 3;
        result.why_unchanged = describe_no_gain(kernel_->rewrites, search_.times(), least_patch_speedup);
        for (int attempt = 0; attempt < most_attempts; ++attempt) {
            exact_ = search_.best(least_patch_speedup, deadline_);
            if (stop_.stop_requested()) return cancelled();
            if (search_.speedup_of(exact_) < least_patch_speedup) break;
            const auto speedup = offer(exact_, std::nullopt, result);
            if (stop_.stop_requested()) return cancelled();
            if (const auto loss = launcher_.loss()) return std::unexpected(*loss);
            if (speedup && result.edits.empty())
                result.why_unchanged =
                    fmt("Timed in turn with the source as written, the best candidate is only {:.2f} times as fast.",
                        *speedup);
            if (speedup) break;
            const auto kind_of = [&](const auto& entry) { return kernel_->rewrites[entry.first].kind; };
            const RewriteKind suspect = std::ranges::max(exact_ | std::views::transform(kind_of));
            search_.exclude(suspect);
            exclusions_[suspect] = speedup.error().message;
            result.why_unchanged = "The faster candidates did not pass. " + speedup.error().message;
            // A check that cannot be made for one cannot be made for the next either.
            if (speedup.error().kind == ErrorKind::missing) break;
        }
        if (!result.edits.empty()) result.why_unchanged.clear();
        exact_ = chosen_;
        return {};
    }

    /// The smallest power of ten that the relative error stays under, and the time. None if it is 1% or more.
    std::optional<std::pair<double, double>> error_and_time(const RewriteSet& combination) {
        const auto candidate = build(combination, slice_, stop_);
        for (const double tolerance : {1e-6, 1e-5, 1e-4, 1e-3, 1e-2}) {
            if (!candidate) break;
            const Point& point = measurer_.point(measurer_.measure(*candidate, tolerance));
            if (point.status == Status::ok && point.times) return std::pair(tolerance, point.times->median_ms);
            if (point.status != Status::mismatch) break;
        }
        return std::nullopt;
    }

    Result<> try_inexact(KernelOptimization& result) {
        RewriteSet all = exact_;
        const auto exact_ms = search_.time_of(exact_);
        for (std::size_t i = 0; exact_ms && i < kernel_->rewrites.size(); ++i) {
            if (!is_inexact(kernel_->rewrites[i].kind)) continue;
            RewriteSet one = exact_;
            one[i] = 0;
            const auto measured = error_and_time(one);
            std::string& note = exclusions_[kernel_->rewrites[i].kind];
            note = "Its results are off by 1% or more, or it does not run.";
            if (!measured) continue;
            inexact_speedups_[i] = *exact_ms / measured->second;
            const std::string error = fmt("Its relative error on the first launch is under {:g}.", measured->first);
            kernel_->rewrites[i].reason += " " + error;
            const bool pays = inexact_speedups_[i] >= least_patch_speedup;
            note = !pays ? "It does not pay."
                   : options_.allows_inexact
                       ? error
                       : fmt("With --inexact it would gain {:.2f}× more. {}", inexact_speedups_[i], error);
            if (pays) all[i] = 0;
        }
        const auto measured = options_.allows_inexact && all != exact_ ? error_and_time(all) : std::nullopt;
        if (!measured) return stop_.stop_requested() ? cancelled() : Result<>();
        // The checks also use other data, with a wider range.
        const double tolerance = 10 * measured->first;
        const auto speedup = offer(all, tolerance, result);
        for (const std::size_t index : all | std::views::keys)
            if (const RewriteKind kind = kernel_->rewrites[index].kind; is_inexact(kind))
                exclusions_[kind] = speedup ? "It does not pay on all the launches." : speedup.error().message;
        if (chosen_ == all) result.relative_error = tolerance;
        if (chosen_ == all) result.why_unchanged.clear();
        return stop_.stop_requested() ? cancelled() : Result<>();
    }

    void list_rejected(KernelOptimization& result) const {
        for (std::size_t i = 0; i < kernel_->rewrites.size(); ++i) {
            const Rewrite& rewrite = kernel_->rewrites[i];
            if (chosen_.contains(i)) continue;
            RejectedEdit rejected{rewrite.kind, rewrite.values.front().label, std::nullopt,
                                  "The budget ran out before it was tried."};
            bool has_run = false;
            for (const auto& [combination, time_ms] : search_.times()) {
                if (!combination.contains(i) || (has_run && !time_ms)) continue;
                has_run |= time_ms.has_value();
                rejected.reason = time_ms ? "The result is as fast without it." : failures_.at(combination);
                if (const auto speedup = search_.speedup_of(combination); speedup > rejected.speedup)
                    std::tie(rejected.speedup, rejected.label) =
                        std::pair(speedup, rewrite.values[combination.at(i)].label);
            }
            if (inexact_speedups_.contains(i))
                rejected.speedup = inexact_speedups_.at(i) * search_.speedup_of(exact_).value_or(1);
            if (exclusions_.contains(rewrite.kind)) rejected.reason = exclusions_.at(rewrite.kind);
            result.rejected.push_back(std::move(rejected));
        }
    }

    void add_limit(KernelOptimization& result) {
        if (const auto& occupancy = measurer_.point(0).occupancy)
            result.remarks.push_back("It runs at " + describe(*occupancy));
        const auto& capture = launches_.front().capture;
        if (!counts_ || !capture || !capture->origin.usual_ns()) return;
        if (const auto ceilings = ceilings_of(pool_, launcher_, options_.gpu, stop_)) {
            const Headroom headroom = headroom_of(*counts_, *ceilings, *capture, options_.gpu);
            result.remarks.push_back(
                fmt("It reaches {} of the GPU's peak rate for {}, which is the peak that it comes nearest to.",
                    format_percent(headroom.fraction), ceiling_names[headroom.ceiling]));
        }
    }

    CompilePool& pool_;
    Launcher& launcher_;
    const OptimizeOptions& options_;
    const KernelContext& context_;
    std::vector<RecordedLaunch> launches_;
    std::stop_token stop_;
    CandidateMeasurer measurer_;
    std::shared_ptr<RewritableKernel> kernel_ = std::make_shared<RewritableKernel>();
    RewriteSearch search_{kernel_->rewrites, std::bind_front(&KernelOptimizer::time, this)};
    std::optional<KeptHeaders> slice_;  // the quickest to compile of those that run as the whole file does
    Result<Counts> counts_ = cancelled();
    Clock::time_point deadline_ = deadline_in(options_.budget);
    RewriteSet exact_;
    RewriteSet chosen_;
    std::map<RewriteSet, std::string> failures_;
    std::map<RewriteKind, std::string> exclusions_;
    std::map<std::size_t, double> inexact_speedups_;
};

}  // namespace

Job as_in_program(Job job, const Toolchain& toolchain) {
    if (job.options.compiler == Compiler::automatic && !toolchain.nvcc.empty()) job.options.compiler = Compiler::nvcc;
    return as_built(std::move(job));
}

void compile_ahead(CompilePool& pool, const Job& job, const std::stop_token& stop) {
    const Job own = as_in_program(job, pool.toolchain());
    const std::jthread describer([&] { std::ignore = pool.describe(own.source, {.options = own.options}, stop); });
    std::ignore = pool.compile(own.source, own.options, stop);
}

Result<KernelOptimization> optimize_kernel(CompilePool& pool, Launcher& launcher, const Job& job,
                                           const OptimizeOptions& options, const KernelContext& context,
                                           const std::stop_token& stop) {
    const std::jthread ahead([&] { compile_ahead(pool, job, stop); });
    std::vector<std::string> remarks;
    SPILLWAY_LET(launches, plan_recorded_launches(pool, launcher, as_in_program(job, pool.toolchain()), options.gpu,
                                                  remarks, stop));
    KernelOptimization result{launches.front().sweep_plan.series.front().kernel->name};
    if (const auto program = launches.front().capture.value_or(Capture{}).in_program;
        program && program->all_kernels_ns > 0)
        result.time_share = static_cast<double>(program->kernel_ns) / static_cast<double>(program->all_kernels_ns);
    SPILLWAY_TRY(KernelOptimizer(pool, launcher, options, context, std::move(launches), stop).run(result));
    add_new(result.remarks, remarks);
    return result;
}

}  // namespace spillway
