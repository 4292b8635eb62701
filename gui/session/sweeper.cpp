#include "gui/session/sweeper.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/sweep/resuming.hpp"
#include "engine/sweep/sweep_space.hpp"

namespace spillway::gui {

Sweeper::Sweeper(Tools& tools, LiveBuild& live, FileJobs& jobs, ResultsStore& store)
    : tools_(tools), live_(live), jobs_(jobs), store_(store) {
    connect(&live, &LiveBuild::changed, this, &Sweeper::repeat_if_edited, Qt::QueuedConnection);
    connect(&store, &ResultsStore::replaced, this, [this] { swept_.reset(); });
    connect(&jobs, &GpuJobs::cancelled, this, [this](GpuJobKind kind) {
        if (kind == GpuJobKind::sweep || kind == GpuJobKind::edit_trial) swept_.reset();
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
    if (can_resume()) sweep(store_.results());
}

bool Sweeper::can_resume() const {
    return !jobs_.is_busy() && store_.results() && spillway::can_resume(*store_.results());
}

void Sweeper::sweep(const std::shared_ptr<const Results>& earlier) {
    if (jobs_.has(GpuJobKind::sweep)) return;
    live_.show_document();
    if (tools_.remote() && tools_.knows_gpus() && !live_.gpu()) tools_.use_remote(tools_.remote());
    auto asked = request();
    if (asked && earlier) asked->axes.typed.budget.clear();  // it goes on with its own
    if (!asked || !tools_.pool()) return jobs_.report(asked ? tools_.pool().error() : asked.error());
    if (const auto& shown = store_.results(); !asked->gpu && shown && has_times(*shown)) {
        if (tools_.knows_gpus() && !tools_.remote() && would_only_repeat(*asked, *shown))
            return jobs_.set_problem(
                "No GPU was found, so the times that are shown are kept. Name some caps to compile those without "
                "timing them.");
        store_.keep_times();
    }
    swept_ = asked->job;
    jobs_.abandon(GpuJobKind::edit_trial);  // it is for the results that this sweep replaces
    enqueue(
        [request = *asked, earlier, pool = *tools_.pool(), index = live_.choices().gpu,
         knows_gpus = tools_.knows_gpus()](const GpuTurn& turn, const SweepObserver& show) mutable -> Result<Results> {
            if (!knows_gpus || turn.launcher.is_remote()) request.gpu = gpu_at(index, turn);
            if (const auto loss = turn.launcher.loss()) return std::unexpected(*loss);
            SPILLWAY_LET(whole, earlier ? resuming(request, earlier) : request);
            return run_sweep(*pool, turn.launcher, whole, turn.stop, show);
        });
}

void Sweeper::enqueue(Sweep sweep) {
    jobs_.add(GpuJobKind::sweep, [this, sweep = std::move(sweep)]() -> GpuJob::Work {
        if (repeats_) store_.keep_as_ghost();
        store_.begin_sweep();
        return [this, sweep](const GpuTurn& turn) -> GpuJob::Finish {
            const auto results = sweep(
                turn, [&](const ResultsChange& change) { turn.post([this, change] { store_.take_change(change); }); });
            return [this, why_not_launched = results.transform([](const Results& swept) {
                return swept.gpu ? swept.why_not_launched : "";
            })] { finish(why_not_launched); };
        };
    });
}

void Sweeper::finish(const Result<std::string>& why_not_launched) {
    store_.end_sweep();
    if (!why_not_launched) return jobs_.report(why_not_launched.error());
    if (!why_not_launched->empty()) jobs_.set_problem(*why_not_launched);
    emit sweep_finished();
}

bool Sweeper::would_only_repeat(const SweepRequest& request, const Results& shown) const {
    const Job& job = request.job;
    const auto is_of_kernel = [&](const Point& point) {
        return (point.kernel.empty() ? shown.kernel : point.kernel) == job.kernel;
    };
    return trim(axes_.caps + join(axes_.vary, "") + join(axes_.restrictions, "") + axes_.budget).empty() &&
           job.options.arch == shown.options.arch &&
           (!job.experiment.variants.empty() || std::ranges::any_of(shown.points, is_of_kernel) ||
            job.kernel.empty()) &&
           outdated_by(shown, job, live_.latest().header_hashes) == Outdated::no;
}

void Sweeper::set_repeats(bool repeats) {
    repeats_ = repeats;
    if (!repeats) store_.clear_ghost();
}

void Sweeper::stop_repeating() {
    swept_.reset();
    if (!repeats_) return;
    jobs_.cancel(GpuJobKind::sweep);
    jobs_.cancel(GpuJobKind::edit_trial);
}

void Sweeper::repeat_if_edited() {
    if (!repeats_ || !swept_ || live_.is_compiling() || !live_.matches_editor() || !live_.why_stale().empty()) return;
    const auto job = live_.job();
    if (!job || (job->source == swept_->source && job->experiment.text == swept_->experiment.text)) return;
    jobs_.abandon(GpuJobKind::sweep);  // it is for the old text
    store_.end_sweep();
    start();
}

}  // namespace spillway::gui
