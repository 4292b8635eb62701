#include "gui/model/sweeper.hpp"

#include "engine/base/text.hpp"
#include "engine/sweep/sweep.hpp"

namespace spillway::gui {
namespace {

Result<SweepRequest> make_request(const LiveBuild& live, const std::string& caps_text, const std::string& vary) {
    SPILLWAY_LET(job, live.job());
    SPILLWAY_LET(caps, parse_caps(trim(caps_text).empty() ? "auto" : caps_text));
    SweepRequest request{.job = job, .caps = caps, .gpu = live.gpu()};
    for (const auto text : split(vary, ';')) {
        if (trim(text).empty()) continue;
        SPILLWAY_LET(variation, parse_variation(text));
        request.variations.push_back(variation);
    }
    return request;
}

std::string problem_of(const Error& error) {
    return error.kind == ErrorKind::cancelled ? "" : error.message;
}

}  // namespace

Sweeper::Sweeper(Tools& tools, LiveBuild& live) : tools_(tools), live_(live) {
    // Points can finish faster than the chart can be drawn.
    refresh_.setSingleShot(true);
    refresh_.setInterval(60);
    connect(&refresh_, &QTimer::timeout, this, &Sweeper::changed);
    connect(&live, &LiveBuild::changed, this, &Sweeper::follow_choices);
}

void Sweeper::start(const std::string& caps, const std::string& vary) {
    if (is_running_) return;
    auto request = make_request(live_, caps, vary);
    if (!request || !tools_.pool()) return end(request ? tools_.pool().error().message : request.error().message);
    live_.show_document();
    begin([this, request = *request, pool = *tools_.pool(), worker = tools_.launch_worker(), gpu = live_.choices().gpu,
           knows_gpus = tools_.knows_gpus()](const std::stop_token& stop, const Lane::Post& post) mutable {
        Launcher launcher(worker);
        if (!knows_gpus) request.gpu = launcher.gpus(stop).transform([&](const auto& gpus) { return gpus.at(gpu); });
        const auto results = run_sweep(*pool, launcher, request, stop, [&](const Results& so_far) {
            post([this, copy = std::make_shared<const Results>(so_far)] {
                results_ = copy;
                if (!refresh_.isActive()) refresh_.start();
            });
        });
        post([this, swept = results.has_value(), problem = results ? "" : problem_of(results.error())] {
            end(problem);
            if (swept) emit sweep_finished();
        });
    });
}

void Sweeper::start_snapshot() {
    if (is_running_) return;
    const auto job = live_.job();
    const auto gpu = live_.gpu();
    if (!gpu) return end("Viewing the buffers takes a launch, and there is no GPU.");
    if (!job || !tools_.pool()) return end(job ? tools_.pool().error().message : job.error().message);
    begin([this, job = *job, gpu = *gpu, pool = *tools_.pool(), worker = tools_.launch_worker()](
              const std::stop_token& stop, const Lane::Post& post) {
        Launcher launcher(worker);
        auto taken = take_snapshot(*pool, launcher, job, gpu, stop).transform([](Snapshot&& snapshot) {
            return std::make_shared<const Snapshot>(std::move(snapshot));
        });
        post([this, taken] {
            end(taken ? "" : problem_of(taken.error()));
            if (taken) emit snapshot_taken(*taken);
        });
    });
}

void Sweeper::begin(Lane::Job job) {
    is_running_ = true;
    problem_.clear();
    lane_.start(std::move(job));
    emit changed();
}

void Sweeper::end(const std::string& problem) {
    is_running_ = false;
    problem_ = problem;
    refresh_.stop();
    emit changed();
    follow_choices();
}

void Sweeper::cancel() {
    lane_.stop();
}

void Sweeper::set_results(std::shared_ptr<const Results> results) {
    lane_.abandon();
    results_ = std::move(results);
    end("");
}

void Sweeper::pick(std::size_t point) {
    if (results_ && point < results_->points.size()) live_.show_point(*results_, results_->points[point]);
}

/// The selection is whichever point the listing shows, so choosing a cap on the tool bar selects too.
void Sweeper::follow_choices() {
    const Choices& choices = live_.choices();
    std::optional<std::size_t> match;
    const bool is_same_sweep = results_ && choices.arch == results_->options.arch &&
                               (choices.kernel.empty() || choices.kernel == results_->kernel) &&
                               (live_.is_compiling() || live_.latest().job.source == results_->source);
    for (std::size_t i = 0; is_same_sweep && i < results_->points.size(); ++i)
        if (results_->points[i].cap == choices.cap && results_->points[i].variant == live_.variant()) match = i;
    if (std::exchange(selection_, match) != match) emit selection_changed();
}

}  // namespace spillway::gui
