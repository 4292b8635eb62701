#include "gui/session/sweeper.hpp"

#include <algorithm>

#include "engine/base/background_free.hpp"
#include "engine/base/text.hpp"
#include "engine/sweep/resuming.hpp"
#include "engine/sweep/sweep.hpp"
#include "engine/sweep/sweep_space.hpp"

namespace spillway::gui {
namespace {

std::string problem_of(const Error& error) {
    return error.kind == ErrorKind::cancelled ? "" : error.message;
}

std::string problem_of(const Results& results) {
    return results.gpu ? results.why_not_launched : "";
}

Result<Gpu> gpu_of(Launcher& launcher, int index, const std::stop_token& stop) {
    SPILLWAY_LET(gpus, launcher.gpus(stop));
    if (index < std::ssize(gpus)) return gpus[index];
    return fail(ErrorKind::missing, "The chosen GPU is no longer there. Choose another.");
}

}  // namespace

Sweeper::Sweeper(Tools& tools, LiveBuild& live) : tools_(tools), live_(live) {
    // Points can finish faster than the chart can be drawn.
    refresh_.setSingleShot(true);
    refresh_.setInterval(60);
    connect(&refresh_, &QTimer::timeout, this, &Sweeper::show_changes);
    connect(&live, &LiveBuild::changed, this, &Sweeper::follow_choices);
    connect(&live, &LiveBuild::changed, this, &Sweeper::repeat_if_edited, Qt::QueuedConnection);
    connect(&tools, &Tools::gpus_found, this, [this] {
        const auto& gpus = tools_.machine().gpus;
        const bool has_failed = tools_.remote() && tools_.knows_gpus() && !gpus;
        if (!is_running_ && (has_failed || !problem_.empty())) end(has_failed ? gpus.error().message : "");
    });
}

void Sweeper::set_axes(AxesText axes) {
    axes_ = std::move(axes);
    emit axes_changed();
}

Result<SweepRequest> Sweeper::request() const {
    SPILLWAY_LET(job, live_.job());
    AxesText text = axes_;
    if (live_.choices().ignores_variants) text.variants.emplace();
    SPILLWAY_LET(axes, parse_axes(text, job.experiment, built_cap(job.options)));
    return SweepRequest{
        .job = std::move(job), .axes = axes, .gpu = live_.gpu(), .is_thorough = is_thorough_, .maps_spills = true};
}

Result<std::string> Sweeper::size() const {
    SPILLWAY_LET(next, request());
    if (needs_space(next.axes, next.job)) return describe_space(next.axes, next.job);
    const Inspection& shown = live_.shown();
    if (shown.kernel == nullptr || !shown.config) return "";
    SPILLWAY_LET(size, estimate_size(next.axes, live_.shown_configuration(), live_.choices().arch,
                                     shown.kernel->resources, *shown.config, next.gpu.has_value()));
    return (size.is_estimate ? "about " : "") + size.text;
}

void Sweeper::start() {
    sweep(nullptr);
}

void Sweeper::resume() {
    if (can_resume()) sweep(results_);
}

bool Sweeper::can_resume() const {
    return !is_running_ && results_ && spillway::can_resume(*results_);
}

void Sweeper::sweep(const std::shared_ptr<const Results>& earlier) {
    if (is_running_) return;
    live_.show_document();
    if (tools_.remote() && tools_.knows_gpus() && !live_.gpu()) tools_.use_remote(tools_.remote());
    auto asked = request();
    if (asked && earlier) asked->axes.typed.budget.clear();  // it goes on with its own
    if (!asked || !tools_.pool()) return end(asked ? tools_.pool().error().message : asked.error().message);
    if (!asked->gpu && results_ && has_times(*results_)) {
        if (tools_.knows_gpus() && !tools_.remote() && would_only_repeat(*asked))
            return end(
                "No GPU was found, so the times that are shown are kept. Name some caps to compile those without "
                "timing them.");
        last_timed_ = results_;
    }
    swept_ = asked->job;
    if (repeats_ && results_ && !results_->cancelled && !results_->is_recorded &&
        std::ranges::none_of(results_->points, &Point::is_pending))
        ghost_ = results_;
    // A remote is asked each time, since a new Slurm job may have another GPU.
    follow([request = *asked, earlier, pool = *tools_.pool(), launchers = tools_.launchers(),
            index = live_.choices().gpu, asks = !tools_.knows_gpus() || tools_.remote()](
               const SweepObserver& show, const std::stop_token& stop) mutable -> Result<Results> {
        Launcher launcher = launchers();
        if (asks) request.gpu = gpu_of(launcher, index, stop);
        if (const auto loss = launcher.loss()) return std::unexpected(*loss);
        SPILLWAY_LET(whole, earlier ? resuming(request, earlier) : request);
        return run_sweep(*pool, launcher, whole, stop, show);
    });
}

void Sweeper::follow(std::function<Result<Results>(const SweepObserver&, const std::stop_token&)> run) {
    begin("", [this, run = std::move(run)](const std::stop_token& stop, const JobRunner::Post& post) {
        const auto results =
            run([&](const ResultsChange& change) { post([this, change] { take_change(change); }); }, stop);
        post([this, swept = results.has_value(),
              problem = results ? problem_of(*results) : problem_of(results.error())] {
            end(problem);
            if (swept) emit sweep_finished();
        });
    });
}

void Sweeper::take_change(const ResultsChange& change) {
    if (change.whole) {
        pending_.clear();
        results_ = change.whole;
        if (growing_) free_in_background(std::move(growing_));  // thousands of points take long to free
    } else {
        pending_.push_back(change);
    }
    if (!refresh_.isActive()) refresh_.start();
}

/// A panel that is still at work on the results would have them copied, so it is given some time.
void Sweeper::show_changes() {
    constexpr int most_put_off = 30;
    if (!pending_.empty() && growing_ == results_ && growing_.use_count() > 2 && ++refreshes_put_off_ < most_put_off)
        return refresh_.start();
    refreshes_put_off_ = 0;
    apply_changes();
    emit changed();
}

/// Results that something else still holds are copied first, so that they never change under it.
void Sweeper::apply_changes() {
    if (pending_.empty()) return;
    if (growing_ != results_ || growing_.use_count() > 2) results_ = growing_ = std::make_shared<Results>(*results_);
    for (const ResultsChange& change : std::exchange(pending_, {})) apply_change(*growing_, change);
}

bool Sweeper::would_only_repeat(const SweepRequest& request) const {
    const Job& job = request.job;
    const auto is_of_kernel = [&](const Point& point) {
        return (point.kernel.empty() ? results_->kernel : point.kernel) == job.kernel;
    };
    return trim(axes_.caps + join(axes_.vary, "") + join(axes_.restrictions, "") + axes_.budget).empty() &&
           job.options.arch == results_->options.arch &&
           (!job.experiment.variants.empty() || std::ranges::any_of(results_->points, is_of_kernel) ||
            job.kernel.empty()) &&
           outdated_by(*results_, job, live_.latest().header_hashes) == Outdated::no;
}

bool Sweeper::can_restore_times() const {
    return last_timed_ && !is_running_ && results_ && !has_times(*results_);
}

void Sweeper::restore_times() {
    if (can_restore_times()) set_results(last_timed_);
}

void Sweeper::start_snapshot() {
    launch("Viewing the buffers",
           [this, job = live_.configured_job()](CompilePool& pool, Launcher& launcher, const Gpu& gpu,
                                                const std::stop_token& stop) -> Result<Finish> {
               SPILLWAY_TRY(job);
               SPILLWAY_LET(snapshot, take_snapshot(pool, launcher, *job, gpu, stop));
               return [this, taken = std::make_shared<const Snapshot>(std::move(snapshot))] {
                   emit snapshot_taken(taken);
               };
           });
}

void Sweeper::launch(const std::string& doing, Task task) {
    if (is_running_) return;
    const auto gpu = live_.gpu();
    if (!gpu) return end(doing + " takes a launch, and there is no GPU.");
    if (!tools_.pool()) return end(tools_.pool().error().message);
    begin(doing, [this, task = std::move(task), gpu = *gpu, pool = *tools_.pool(), launchers = tools_.launchers(),
                  asks = tools_.remote().has_value()](const std::stop_token& stop, const JobRunner::Post& post) {
        Launcher launcher = launchers();
        const Result<Gpu> now = asks ? gpu_of(launcher, gpu.index, stop) : gpu;
        post([this, finish = now.and_then([&](const Gpu& found) { return task(*pool, launcher, found, stop); })] {
            end(finish ? "" : problem_of(finish.error()));
            if (finish) (*finish)();
        });
    });
}

void Sweeper::begin(const std::string& doing, JobRunner::Job job) {
    doing_ = doing;
    is_running_ = true;
    problem_.clear();
    runner_.start(std::move(job));
    emit changed();
}

void Sweeper::end(const std::string& problem) {
    apply_changes();
    is_running_ = false;
    problem_ = problem;
    refresh_.stop();
    emit changed();
    follow_choices();
}

void Sweeper::set_repeats(bool repeats) {
    repeats_ = repeats;
    if (!repeats) ghost_ = nullptr;
    emit changed();
}

void Sweeper::repeat_if_edited() {
    if (!repeats_ || !swept_ || live_.is_compiling() || !live_.matches_editor() || !live_.why_stale().empty()) return;
    const auto job = live_.job();
    if (!job || (job->source == swept_->source && job->experiment.text == swept_->experiment.text)) return;
    is_running_ = false;  // what still runs is for the old text
    start();
}

void Sweeper::cancel() {
    swept_.reset();
    runner_.stop();
}

void Sweeper::set_results(std::shared_ptr<const Results> results) {
    runner_.abandon();
    pending_.clear();
    results_ = std::move(results);
    ghost_ = last_timed_ = nullptr;
    swept_.reset();
    emit results_replaced();
    end("");
}

void Sweeper::drop() {
    runner_.abandon();
    swept_.reset();
    end("");
}

void Sweeper::amend_results(std::shared_ptr<const Results> results) {
    results_ = std::move(results);
    emit changed();
}

void Sweeper::pick(std::size_t point) {
    if (results_ && point < results_->points.size()) live_.show_point(*results_, results_->points[point]);
}

/// The selection is whichever point the listing shows, so choosing a cap on the tool bar selects too.
void Sweeper::follow_choices() {
    const Choices& choices = live_.choices();
    std::optional<std::size_t> match;
    const Inspection& latest = live_.latest();
    const bool is_same_sweep =
        results_ && choices.arch == results_->options.arch &&
        (live_.is_compiling() || latest.job.source == results_->source || choices.configuration.edit != KernelEdit{});
    for (std::size_t i = 0; is_same_sweep && i < results_->points.size(); ++i) {
        const Point& point = results_->points[i];
        if (point.configuration != choices.configuration) continue;
        if (live_.is_compiling() || latest.kernel == nullptr ||
            unique_name(*latest.build, *latest.kernel) == (point.kernel.empty() ? results_->kernel : point.kernel))
            match = i;
    }
    if (std::exchange(selection_, match) != match) emit selection_changed();
}

}  // namespace spillway::gui
