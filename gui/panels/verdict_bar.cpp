#include "gui/panels/verdict_bar.hpp"

#include <QAbstractButton>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QLabel>
#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/report/capture_text.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {
namespace {

std::string warnings_about(const Results& results, const std::string& what_changed) {
    std::vector<std::string> warnings = results.remarks;
    if (!what_changed.empty()) warnings.insert(warnings.begin(), fmt("Out of date: {} changed since.", what_changed));
    if (results.cancelled) warnings.emplace_back("The sweep did not finish.");
    const auto failed = std::ranges::count_if(results.points, [](const Point& point) {
        return point.status != Status::ok && point.status != Status::not_launched;
    });
    if (failed > 0) warnings.push_back(fmt("{} failed; the table says why.", count_of(failed, "point", "points")));
    if (results.gpu && !results.guesses.empty())
        warnings.emplace_back("The launch is partly guessed; see the Launch panel.");
    return join(warnings, " ");
}

}  // namespace

VerdictBar::VerdictBar(Workbench& bench)
    : bench_(bench),
      summary_(plain_label("summary")),
      warning_(plain_label("warning")),
      measured_(plain_label("offer")),
      apply_(with_icon(button("Apply", this, [this] { apply(); }), Icon::apply)),
      copy_(with_icon(button("Copy flags", this, [this] { copy_flags(); }), Icon::copy)),
      recommendation_(row({measured_, apply_, copy_})),
      restore_(row({button("Show the earlier times", this, [this] { bench_.store.restore_times(); }), nullptr})) {
    recommendation_->layout()->setContentsMargins(0, 0, space::small, space::tight);
    static_cast<QBoxLayout*>(recommendation_->layout())->setStretch(0, 1);
    column(this, {summary_, recommendation_, restore_, warning_});
    summary_->setFont(text_font(TextSize::lead));
    connect(&bench.store, &ResultsStore::changed, this, &VerdictBar::refresh);
    connect(&bench.jobs, &GpuJobs::changed, this, &VerdictBar::refresh);
    connect(&bench.applier, &Applier::changed, this, &VerdictBar::refresh);
    connect(&bench.live, &LiveBuild::changed, this, &VerdictBar::refresh);
    on_palette_change(*this, [this] { refresh(); });
    refresh();
}

void VerdictBar::apply() {
    if (const auto applied = bench_.applier.apply(); !applied)
        show_text(*warning_, qs(applied.error().message), colours().error);
}

void VerdictBar::copy_flags() {
    if (const Recommendation* recommendation = bench_.applier.recommendation();
        recommendation != nullptr && !recommendation->flags.empty())
        QApplication::clipboard()->setText(qs(recommendation->flags));
}

void VerdictBar::show_summary(const std::shared_ptr<const Results>& results) {
    summarizing_.start(results ? results->points.size() : 0, [this, results] {
        const std::string text =
            results ? join({summary_of(*results), occupancy_alone(*results), against_the_capture(*results)}, " ") : "";
        return [this, text] { show_text(*summary_, qs(text).simplified(), colours().text); };
    });
}

void VerdictBar::refresh() {
    const ResultsStore& store = bench_.store;
    const Results* results = store.is_sweeping() ? nullptr : store.results().get();
    show_summary(results != nullptr ? store.results() : nullptr);
    restore_->setVisible(store.can_restore_times() && !bench_.jobs.is_busy());
    const Recommendation* recommendation = bench_.applier.recommendation();
    const std::string action = bench_.applier.action();
    recommendation_->setVisible(recommendation != nullptr &&
                                !(action + recommendation->flags + describe(*recommendation)).empty());
    if (recommendation != nullptr) {
        const std::string measured = describe(*recommendation);
        show_text(*measured_,
                  qs(!measured.empty()               ? measured
                     : recommendation->flags.empty() ? action + "?"
                                                     : "To keep it: " + recommendation->flags),
                  colours().text);
        apply_->setVisible(!action.empty());
        apply_->setToolTip(tool_tip(action + ". Undo takes it back."));
        copy_->setVisible(!recommendation->flags.empty());
        copy_->setToolTip(tool_tip(recommendation->flags));
    }
    if (!bench_.jobs.problem().empty()) return show_text(*warning_, qs(bench_.jobs.problem()), colours().error);
    show_text(*warning_, results != nullptr ? qs(warnings_about(*results, bench_.changed_since(*results))) : "",
              colours().warning);
}

}  // namespace spillway::gui
