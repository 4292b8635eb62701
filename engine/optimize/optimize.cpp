#include "engine/optimize/optimize.hpp"

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/compile_commands.hpp"
#include "engine/experiment/captured_launch.hpp"
#include "engine/job/capturing.hpp"
#include "engine/job/kernel_source.hpp"
#include "engine/optimize/confirmation.hpp"
#include "engine/optimize/patch.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/sweep/results_builder.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway {

namespace {

/// Builds the program with these changes, and gives the request that runs it.
using Rebuild = std::function<Result<CaptureRequest>(const SourceChange&)>;

double seconds_since(Clock::time_point start) {
    return Seconds(Clock::now() - start).count();
}

bool has_edits(const KernelOptimization& kernel) {
    return !kernel.edits.empty();
}

class ProgramOptimizer {
public:
    ProgramOptimizer(CompilePool& pool, Launcher& launcher, const OptimizeOptions& options, std::stop_token stop)
        : pool_(pool), launcher_(launcher), options_(options), stop_(std::move(stop)) {}

    [[nodiscard]] const CaptureReport& report() const { return report_; }
    [[nodiscard]] Optimization& result() { return result_; }

    /// Compiles `jobs` meanwhile, as their kernels are likely to be wanted.
    Result<> capture(CaptureRequest request, const std::vector<Job>& jobs) {
        options_.on_progress(fmt("Running {} and recording its launches", request.command.front()));
        SPILLWAY_LET(folder, TempFolder::create());
        request.output = captures_.emplace(std::move(folder)).path() / "captures";
        request.is_output_a_folder = true;
        ahead_ = std::jthread([this, jobs](const std::stop_token& done) {
            parallel_for(jobs.size(), [&](std::size_t i) { compile_ahead(pool_, jobs[i], done); });
        });
        SPILLWAY_LET(report, run_capture(launcher_, request, Streams::collected, stop_));
        if (stop_.stop_requested()) return cancelled();
        if (report.first_capture() == nullptr)
            return fail(ErrorKind::failed, std::string(trim(fmt("Nothing was captured. {} {}\n{}", report.problem,
                                                                describe(report.end), report.printed))));
        if (report.end.status != 0) result_.remarks.push_back("Without a patch: " + describe(report.end));
        original_ = std::move(request);
        report_ = std::move(report);
        result_.capture_seconds = seconds_since(std::exchange(start_, Clock::now()));
        return {};
    }

    [[nodiscard]] double seconds_so_far() const { return seconds_since(start_); }

    [[nodiscard]] double share_of(const RecordedKernel& recorded) const {
        const KernelUse& use = *std::ranges::find(report_.kernels, recorded.symbol, &KernelUse::symbol);
        return static_cast<double>(use.total_ns) /
               static_cast<double>(std::max<std::uint64_t>(report_.all_kernels_ns(), 1));
    }

    /// If `job` is an error, that is why the kernel stays as it is.
    Result<> add(const RecordedKernel& recorded, const Result<Job>& job, KernelContext context) {
        const std::string name = without_parameters(readable_signature(recorded.symbol));
        const auto is_same_template = [&](const std::string& other) {
            return without_template_arguments(other) == without_template_arguments(name);
        };
        for (const KernelUse& use : report_.kernels)
            if (is_same_template(without_parameters(readable_signature(use.symbol))))
                add_new(context.overlaps, use.summary.overlaps);
        auto optimized = job.and_then([&](const Job& own) -> Result<KernelOptimization> {
            if (std::ranges::any_of(result_.kernels, [&](const auto& other) {
                    return has_edits(other) && is_same_template(other.name);
                }))
                return fail(ErrorKind::failed, "The patch for another instance of its template changes it too.");
            return optimize_kernel(pool_, launcher_, own, options_, context, stop_);
        });
        if (stop_.stop_requested()) return cancelled();
        KernelOptimization& kernel = result_.kernels.emplace_back(
            optimized ? std::move(*optimized)
                      : KernelOptimization{.name = name, .why_unchanged = optimized.error().message});
        kernel.time_share = share_of(recorded);
        if (has_edits(kernel) && have_conflict(change_of(result_.kernels).edits))
            kernel.withdraw("The patch for a kernel with more time changes the same text.");
        return {};
    }

    /// The patch that is left has run as it is.
    Result<> confirm_all(const Rebuild& rebuild) {
        std::vector<KernelOptimization>& kernels = result_.kernels;
        const auto is_timed = [&](const auto& kernel) {
            return !has_edits(kernel) || has_undisturbed_time(report_, kernel.name);
        };
        if (std::ranges::none_of(kernels, has_edits)) return {};
        launcher_.quit(stop_);  // the program may need the memory
        CaptureReport before = report_;
        if (!std::ranges::all_of(kernels, is_timed)) {
            options_.on_progress("Timing the program as it is");
            SPILLWAY_LET(timed, time(original_));
            before = std::move(timed);
        }
        for (std::ptrdiff_t patched = 0;
             std::exchange(patched, std::ranges::count_if(kernels, has_edits)) != patched && patched > 0;) {
            options_.on_progress("Building and running the program with the patch");
            const auto after =
                rebuild(change_of(kernels)).and_then([&](const CaptureRequest& request) { return time(request); });
            if (stop_.stop_requested()) return cancelled();
            const std::string problem = after
                                            ? difference_between(before, *after)
                                            : "The patched program could not be built or run. " + after.error().message;
            auto with_edits = kernels | std::views::reverse | std::views::filter(has_edits);
            if (!problem.empty())
                with_edits.front().withdraw(problem);
            else
                for (KernelOptimization& kernel : kernels)
                    if (has_edits(kernel)) confirm(kernel, before, *after);
        }
        return {};
    }

    /// `original_of` gives the user's own file for one that was compiled.
    Result<Optimization> finish(const fs::path& folder,
                                const std::function<fs::path(const fs::path&)>& original_of = std::identity()) {
        const auto relocate = [original_of](SourceChange& change) {
            for (SourceEdit& edit : change.edits) edit.file = original_of(edit.file);
            for (EditedHeader& original : change.originals) original.path = original_of(original.path);
        };
        for (KernelOptimization& kernel : result_.kernels) {
            relocate(kernel.change);
            for (PatchEdit& edit : kernel.edits) edit.file = original_of(edit.file);
            if (!kernel.edits.empty())
                kernel.change_with = [relocate, own = kernel.change_with](const std::vector<bool>& chosen) {
                    auto change = own(chosen);
                    if (change) relocate(*change);
                    return change;
                };
        }
        SPILLWAY_LET(files, file_changes(change_of(result_.kernels)));
        SPILLWAY_LET(patch, patch_text(files, folder));
        result_.files = std::move(files);
        result_.patch = std::move(patch);
        result_.folder = folder;
        result_.gpu = options_.gpu.name;
        result_.seconds = seconds_so_far();
        return std::move(result_);
    }

private:
    Result<CaptureReport> time(CaptureRequest request) {
        request.selection.reset();
        request.output.clear();
        request.is_output_a_folder = false;
        return run_capture(launcher_, std::move(request), Streams::collected, stop_);
    }

    CompilePool& pool_;
    Launcher& launcher_;
    const OptimizeOptions& options_;
    std::stop_token stop_;
    Clock::time_point start_ = Clock::now();
    std::optional<TempFolder> captures_;
    CaptureRequest original_;
    CaptureReport report_;
    Optimization result_;
    std::jthread ahead_;
};

/// A patch's paths start at the current folder, or at the source's if that lies outside it.
fs::path patch_folder(const Job& job) {
    return is_inside(job.source.path, real_path(".")) ? real_path(".") : job.source.path.parent_path();
}

/// Those of a small project.
std::vector<Job> jobs_in(const fs::path& database, const Gpu& gpu) {
    constexpr std::size_t most_files = 4;
    std::vector<Job> jobs;
    if (const auto read = database.empty() ? cancelled() : read_database(database);
        read && (*read)->cuda_commands.size() <= most_files)
        for (const CompileCommand* command : (*read)->cuda_commands)
            if (auto job = job_for_source({command->file, database}, gpu.capability)) jobs.push_back(std::move(*job));
    return jobs;
}

Result<Job> job_for(const RecordedKernel& recorded, const fs::path& database) {
    if (recorded.launches.empty()) return fail(ErrorKind::failed, recorded.problem);
    const auto& [path, capture] = recorded.launches.front();
    const auto source = is_library_kernel(recorded.symbol) ? std::nullopt : find_kernel_source(capture, database);
    if (source) return job_for_capture(*source, path, capture);
    return fail(ErrorKind::failed,
                is_library_kernel(recorded.symbol)
                    ? "It is a library's kernel."
                    : "Its source was not found. Build with -lineinfo, or write a compile_commands.json.");
}

}  // namespace

Result<Optimization> optimize_job(CompilePool& pool, Launcher& launcher, const Job& job, const OptimizeOptions& options,
                                  const std::stop_token& stop) {
    ProgramOptimizer optimizer(pool, launcher, options, stop);
    SPILLWAY_LET(kernel, optimize_kernel(pool, launcher, job, options, {}, stop));
    optimizer.result().kernels = {std::move(kernel)};
    return optimizer.finish(patch_folder(job));
}

Result<Optimization> optimize_own_main(CompilePool& pool, Launcher& launcher, const Job& job,
                                       const std::vector<std::string>& arguments, const OptimizeOptions& options,
                                       const std::stop_token& stop) {
    ProgramOptimizer optimizer(pool, launcher, options, stop);
    const Rebuild rebuild = [&](const SourceChange& change) -> Result<CaptureRequest> {
        Job patched = job;
        SPILLWAY_LET(source, with_edits(job.source, change.edits));
        patched.source = std::move(source);
        return request_for_own_main(pool, patched, arguments, stop);
    };
    options.on_progress(fmt("Building {}", job.source.path.filename().string()));
    const std::jthread ahead([&](const std::stop_token& done) { compile_ahead(pool, job, done); });
    SPILLWAY_LET(request, rebuild({}));
    SPILLWAY_TRY(optimizer.capture(request, {}));
    const RecordedKernel& recorded =
        *std::ranges::find(optimizer.report().recorded, false, [](const auto& each) { return each.launches.empty(); });
    const auto& [path, capture] = recorded.launches.front();
    SPILLWAY_LET(experiment, with_capture(job.experiment, path));
    SPILLWAY_LET(named, make_job(job.source, experiment, {}, capture.kernel()));
    named.options = job.options;
    SPILLWAY_TRY(optimizer.add(recorded, named, {}));
    SPILLWAY_TRY(optimizer.confirm_all(rebuild));
    return optimizer.finish(patch_folder(job));
}

Result<Optimization> optimize_program(CompilePool& pool, Launcher& launcher, const ProgramRequest& request,
                                      const OptimizeOptions& options, const std::stop_token& stop) {
    constexpr int usual_top = 3;
    constexpr double least_share = 0.05;
    const bool builds = !request.build_command.empty();
    ProgramOptimizer optimizer(pool, launcher, options, stop);
    SPILLWAY_LET(tree, WorkTree::create(request.folder, builds ? request.place : BuildPlace::in_place));
    if (builds) {
        options.on_progress(request.place == BuildPlace::copy ? "Building a copy of this folder" : "Building");
        SPILLWAY_TRY(tree->build(request.build_command, stop));
    }
    SPILLWAY_LET(database, tree->write_database());
    Selection selection{.takes_longest = true,
                        .kernels = static_cast<std::size_t>(request.top.value_or(usual_top)),
                        .launches = max_recorded_launches};
    if (!request.kernel.empty()) selection.patterns = {request.kernel};
    CaptureRequest run{
        .command = request.command, .folder = tree->folder(), .selection = selection, .cupti = pool.toolchain().cupti};
    SPILLWAY_TRY(optimizer.capture(run, jobs_in(database, options.gpu)));

    std::vector<fs::path> sources;
    for (const RecordedKernel& recorded : optimizer.report().recorded) {
        const bool is_optional = !request.top && !sources.empty();
        if (is_optional && optimizer.share_of(recorded) < least_share) break;
        Result<Job> job = job_for(recorded, database);
        if (job && is_optional && 5 * optimizer.seconds_so_far() > options.budget.count())
            job = fail(ErrorKind::failed,
                       "It was not tried, to stay within the budget. Raise --budget, or pass --top to give each kernel "
                       "its own.");
        if (job) sources.push_back(job->source.path);
        SPILLWAY_TRY(
            optimizer.add(recorded, job, {.may_edit = [&](const fs::path& file) { return tree->holds(file); }}));
    }
    std::erase_if(sources, [&](const fs::path& source) { return !tree->holds(source); });
    bool has_rebuilt = false;
    const Rebuild rebuild = [&](const SourceChange& change) -> Result<CaptureRequest> {
        SPILLWAY_TRY(tree->restore());
        SPILLWAY_LET(files, file_changes(change));
        SPILLWAY_TRY(tree->patch(std::move(files), sources));
        has_rebuilt = true;
        return tree->build(request.build_command, stop).transform([&] { return run; });
    };
    if (builds) SPILLWAY_TRY(optimizer.confirm_all(rebuild));
    SPILLWAY_TRY(tree->restore());
    if (has_rebuilt && request.place == BuildPlace::in_place) {
        options.on_progress("Building again without the patch");
        SPILLWAY_TRY(tree->build(request.build_command, stop));
    }
    return optimizer.finish(request.folder, [own = real_path(request.folder), built = tree->folder()](
                                                const fs::path& file) { return own / file.lexically_relative(built); });
}

}  // namespace spillway
