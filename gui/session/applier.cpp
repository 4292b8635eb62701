#include "gui/session/applier.hpp"

#include "engine/base/text.hpp"
#include "engine/experiment/variants.hpp"

namespace spillway::gui {

Applier::Applier(Document& document, OpenHeaders& headers, LiveBuild& live, FileJobs& jobs, const ResultsStore& store,
                 const Sweeper& sweeper)
    : document_(document), headers_(headers), live_(live), jobs_(jobs), store_(store) {
    connect(&store, &ResultsStore::replaced, this, &Applier::follow_results);
    connect(&sweeper, &Sweeper::sweep_finished, this, &Applier::measure);
}

void Applier::follow_results() {
    results_ = store_.results();
    recommendation_ = results_ && !results_->is_recorded ? recommendation_for(*results_) : std::nullopt;
    emit changed();
}

void Applier::measure() {
    follow_results();
    if (!recommendation_ || results_->cancelled || !has_edits_to_try(*results_)) return emit settled();
    jobs_.launch(
        GpuJobKind::edit_trial,
        [this, results = results_](CompilePool& pool, const Gpu& gpu, const GpuTurn& turn) -> Result<GpuJob::Finish> {
            SPILLWAY_LET(recommendation, measure_recommendation(pool, turn.launcher, *results, gpu, turn.stop));
            return [this, recommendation] {
                recommendation_ = recommendation;
                emit changed();
                emit settled();
            };
        });
}

const Recommendation* Applier::recommendation() const {
    if (!recommendation_ || jobs_.has(GpuJobKind::sweep) || jobs_.has(GpuJobKind::edit_trial)) return nullptr;
    const auto job = live_.job();
    return job && outdated_by(*results_, *job, live_.latest().header_hashes) == Outdated::no ? &*recommendation_
                                                                                             : nullptr;
}

std::string Applier::action() const {
    const Recommendation* now = recommendation();
    return now == nullptr || changes_in(*now).empty() ? "" : "Apply " + changes_in(*now);
}

Result<> Applier::apply() {
    if (action().empty()) return bad_input("There is no measured change to apply. Sweep first.");
    if (differ(results_->headers, hashes_of(live_.source(), live_.latest().headers)))
        return bad_input("A header has changed since the sweep. Sweep again.");
    const Recommendation kept = *recommendation();
    SPILLWAY_LET(experiment, document_.experiment());
    SPILLWAY_LET(application, application_of(kept, *results_, experiment));
    Document* edited = &document_;
    if (application.file && application.file->path != results_->source.path) {
        SPILLWAY_LET(header, headers_.open(application.file->path));
        edited = header;
    }
    if (!application.settings.empty()) SPILLWAY_TRY(document_.edit_experiment(application.settings));
    recommendation_.reset();
    if (application.file) SPILLWAY_TRY(edited->set_source(application.file->text));
    if (const Kernel* kernel = live_.shown().kernel; kernel != nullptr && edited != &document_)
        emit edited->line_wanted(kernel->location.line());
    live_.choose_configuration({live_.built_cap(), kept.variant});  // another cap would override the attribute
    emit changed();
    return {};
}

}  // namespace spillway::gui
