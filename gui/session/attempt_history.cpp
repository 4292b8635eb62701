#include "gui/session/attempt_history.hpp"

#include <algorithm>

#include "engine/sweep/comparison.hpp"
#include "gui/session/session_store.hpp"

namespace spillway::gui {

AttemptHistory::AttemptHistory(Document& document, OpenHeaders& headers, LiveBuild& live, FileJobs& jobs,
                               const ResultsStore& results_store, const Sweeper& sweeper, Comparer& comparer)
    : document_(document), headers_(headers), live_(live), jobs_(jobs), comparer_(comparer) {
    connect(&document, &Document::opened, this, [this] {
        reader_.abandon();
        attempts_.clear();
        folder_.clear();
        set_measures_edits(false);
        follow_document();
    });
    // 'spillway mcp' adds to the folder, which may not exist yet and so cannot be watched.
    connect(&poll_, &QTimer::timeout, this, [this] {
        if (!folder_.empty() && !reader_.is_busy() && folder_state() != read_state_) read_stored();
    });
    poll_.start(std::chrono::milliseconds(500));
    connect(&document, &Document::state_changed, this, &AttemptHistory::follow_document, Qt::QueuedConnection);
    connect(&sweeper, &Sweeper::sweep_finished, this, [this, &results_store] { record(*results_store.results()); });
    connect(&live, &LiveBuild::changed, this, &AttemptHistory::measure_if_edited, Qt::QueuedConnection);
}

fs::path AttemptHistory::folder() const {
    const fs::path& name = document_.origin();
    return name.empty() ? name : attempts_folder(name);
}

/// Under a new name, the attempts so far are added to any that it has.
void AttemptHistory::follow_document() {
    const fs::path now = folder();
    if (std::exchange(folder_, now) == now) return;
    for (StoredAttempt& attempt : attempts_) store(attempt = {0, attempt.results});
    read_stored();
}

fs::file_time_type AttemptHistory::folder_state() const {
    std::error_code error;
    return fs::last_write_time(folder_, error);
}

void AttemptHistory::read_stored() {
    read_state_ = folder_state();
    reader_.start([this, folder = folder_](const std::stop_token&, const JobRunner::Post& post) {
        post([this, stored = read_attempts(folder)] {
            std::erase_if(attempts_, [&](const StoredAttempt& own) {
                return std::ranges::contains(stored, own.number, &StoredAttempt::number);
            });
            attempts_.insert(attempts_.begin(), stored.begin(), stored.end());
            std::ranges::stable_sort(attempts_, {}, &StoredAttempt::number);
            emit changed();
        });
    });
}

void AttemptHistory::store(StoredAttempt& attempt) {
    const Result<> written = folder_.empty() ? Result<>() : write_attempt(folder_, attempt);
    problem_ = written ? "" : written.error().message;
    read_state_ = {};
    if (attempt.number == 0) attempt.number = static_cast<int>(attempts_.size());
}

void AttemptHistory::record(const Results& results) {
    auto attempt = attempt_from(results);
    if (!attempt) return;
    const bool repeats = !attempts_.empty() && is_same_attempt(*attempts_.back().results, *attempt);
    if (repeats && attempt->points.size() == 1 && attempts_.back().results->points.size() > 1)
        attempt->points.push_back(attempts_.back().results->points.back());
    reader_.abandon();
    StoredAttempt& kept = repeats ? attempts_.back() : attempts_.emplace_back();
    kept.results = std::make_shared<const Results>(std::move(*attempt));
    store(kept);
    emit changed();
}

void AttemptHistory::measure() {
    live_.show_document();
    const auto job = live_.job();
    if (job) measured_ = *job;
    jobs_.launch(GpuJobKind::measurement,
                 [this, job, configuration = live_.choices().configuration](
                     CompilePool& pool, const Gpu& gpu, const GpuTurn& turn) -> Result<GpuJob::Finish> {
                     SPILLWAY_TRY(job);
                     SPILLWAY_LET(results, measure_build(pool, turn.launcher, *job, configuration, gpu, turn.stop));
                     return [this, measured = std::move(results)] { record(measured); };
                 });
}

void AttemptHistory::set_measures_edits(bool measures) {
    measures_edits_ = measures;
    measured_.reset();
    emit changed();
    measure_if_edited();
}

void AttemptHistory::measure_if_edited() {
    if (!measures_edits_ || live_.is_compiling() || !live_.matches_editor() || !live_.why_stale().empty() ||
        live_.shown().kernel == nullptr)
        return;
    const auto job = live_.job();
    if (job && !(measured_ && job->source == measured_->source && job->experiment.text == measured_->experiment.text))
        measure();
}

void AttemptHistory::show(std::size_t index) {
    const Results& results = *attempts_.at(index).results;
    live_.show_point(results, results.points.front());
    comparer_.note_shown_time(results, results.points.front());
}

void AttemptHistory::pin(std::size_t index) {
    const Results& results = *attempts_.at(index).results;
    comparer_.pin(results, results.points.front());
}

Result<> AttemptHistory::go_back_to(std::size_t index) {
    const auto results = attempts_.at(index).results;
    for (const auto& [path, text] : results->source.edited_headers) {
        SPILLWAY_LET(header, headers_.open(path));
        replace_text(header->source_text(), text);
    }
    SPILLWAY_TRY(document_.set_source(results->source.text));
    replace_text(document_.experiment_text(), results->experiment);
    const Configuration& configuration = results->points.front().configuration;
    live_.choose_configuration({configuration.cap, configuration.variant});
    const auto job = live_.job();
    if (job &&
        differ(results->headers, hashes_of(job->source, local_headers(job->source, job->options.include_folders))))
        return bad_input(
            "The source is restored, but a header has changed on disk since this attempt. Restore that header "
            "yourself.");
    return {};
}

}  // namespace spillway::gui
