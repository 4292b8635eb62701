#include "gui/session/optimizer.hpp"

#include "engine/base/text.hpp"
#include "engine/optimize/patch.hpp"

namespace spillway::gui {

namespace {

Result<Optimization> optimize(const OptimizeTarget& target, CompilePool& pool, const Job& job,
                              const OptimizeOptions& options, const GpuTurn& turn) {
    if (const auto* own = std::get_if<OwnMain>(&target))
        return optimize_own_main(pool, turn.launcher, job, own->arguments, options, turn.stop);
    if (const auto* program = std::get_if<ProgramRequest>(&target))
        return optimize_program(pool, turn.launcher, *program, options, turn.stop);
    return optimize_job(pool, turn.launcher, job, options, turn.stop);
}

}  // namespace

Optimizer::Optimizer(Document& document, OpenHeaders& headers, LiveBuild& live, FileJobs& jobs)
    : document_(document), headers_(headers), live_(live), jobs_(jobs) {}

void Optimizer::start(OptimizeTarget target, Seconds budget, bool allows_inexact) {
    if (is_running()) return;
    live_.show_document();
    result_.reset();
    candidates_ = {};
    progress_.clear();
    emit started();
    emit changed();
    const auto job = live_.job();
    if (!job) return jobs_.report(job.error());
    jobs_.launch(GpuJobKind::optimization,
                 [this, target = std::move(target), budget, allows_inexact, job = *job](
                     CompilePool& pool, const Gpu& gpu, const GpuTurn& turn) -> Result<GpuJob::Finish> {
                     OptimizeOptions options{.gpu = gpu, .budget = budget, .allows_inexact = allows_inexact};
                     options.on_progress = [&](const std::string& step) {
                         turn.post([this, step] {
                             progress_ = step;
                             emit changed();
                         });
                     };
                     options.on_results = [&](const ResultsChange& change) {
                         turn.post([this, change] {
                             apply_change(candidates_, change);
                             emit changed();
                         });
                     };
                     SPILLWAY_LET(optimization, optimize(target, pool, job, options, turn));
                     return [this, result = std::make_shared<const Optimization>(std::move(optimization))] {
                         result_ = result;
                         chosen_.assign(kernel()->edits.size(), true);
                         emit changed();
                     };
                 });
}

void Optimizer::choose(std::size_t edit, bool is_chosen) {
    chosen_.at(edit) = is_chosen;
    emit changed();
}

Result<SourceChange> Optimizer::change() const {
    if (kernel() == nullptr || kernel()->edits.empty()) return bad_input("There is no patch. Optimize first.");
    return kernel()->change_with(chosen_);
}

Result<std::string> Optimizer::patch() const {
    SPILLWAY_LET(files, change().and_then(file_changes));
    return patch_text(files, result_->folder);
}

Result<> Optimizer::apply() {
    SPILLWAY_LET(wanted, change());
    std::vector<Document*> documents;
    for (const auto& [path, text] : wanted.originals) {
        SPILLWAY_LET(document, is_same_file(path, document_.path()) ? &document_ : headers_.open(path));
        if (document->source().text != text)
            return bad_input(
                fmt("{} is no longer the text that was measured, so nothing was applied.", document->name()));
        documents.push_back(document);
    }
    for (const auto& [document, original] : std::views::zip(documents, wanted.originals))
        SPILLWAY_TRY(document->edit_source(edits_of(original.path, wanted.edits)));
    return {};
}

}  // namespace spillway::gui
