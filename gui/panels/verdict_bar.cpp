#include "gui/panels/verdict_bar.hpp"

#include <QAbstractButton>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QLabel>
#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/report/capture_text.hpp"
#include "gui/common/flat_style.hpp"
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
      headline_(plain_label("headline")),
      summary_(plain_label("summary")),
      warning_(plain_label("warning")),
      measured_(plain_label("offer")),
      apply_(with_icon(button("Apply", this, [this] { apply(); }), Icon::apply)),
      copy_(with_icon(button("Copy flags", this, [this] { copy_flags(); }), Icon::copy)),
      unfold_(with_icon(button("Details", this, [this] { refresh(); }), Icon::collapse)),
      top_(row({headline_, apply_, copy_, unfold_})),
      restore_(row({button("Show the earlier times", this, [this] { bench_.store.restore_times(); }), nullptr})) {
    top_->layout()->setContentsMargins(0, space::tight, space::small, space::tight);
    static_cast<QBoxLayout*>(top_->layout())->setStretch(0, 1);
    column(this, {top_, summary_, measured_, restore_, warning_});
    headline_->setFont(text_font(TextSize::heading));
    mark_as_primary(*apply_);
    unfold_->setCheckable(true);
    unfold_->setToolTip("Show the interval, the ties and the reason");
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

void VerdictBar::summarize(const std::shared_ptr<const Results>& results) {
    summarizing_.start(results ? results->points.size() : 0, [this, results] {
        Words words;
        if (results)
            words = {headline_of(*results),
                     join({summary_of(*results), occupancy_alone(*results), against_the_capture(*results)}, " "),
                     join(doubts_about(*results), " ")};
        return [this, words] {
            words_ = words;
            show_words();
        };
    });
}

void VerdictBar::refresh() {
    const ResultsStore& store = bench_.store;
    summarize(store.is_sweeping() ? nullptr : store.results());
    restore_->setVisible(store.can_restore_times() && !bench_.jobs.is_busy());
    show_words();
}

void VerdictBar::show_words() {
    const bool has_headline = !words_.headline.empty();
    const bool is_unfolded = unfold_->isChecked() || !has_headline;
    top_->setVisible(has_headline);
    show_text(*headline_, qs(words_.headline), colours().text);
    show_text(*summary_, is_unfolded ? qs(words_.details).simplified() : "", colours().text);
    unfold_->setIcon(icon(is_unfolded ? Icon::expand : Icon::collapse));

    const Recommendation* recommendation = bench_.applier.recommendation();
    const std::string action = bench_.applier.action();
    const std::string flags = recommendation != nullptr ? recommendation->flags : "";
    const std::string measured = recommendation != nullptr ? describe(*recommendation) : "";
    // What Apply would write has its own measured gain, which may differ from the headline's.
    show_text(*measured_,
              qs(!measured.empty() ? measured
                 : !is_unfolded    ? ""
                 : !flags.empty()  ? "To build it this way, use " + flags
                                   : action),
              colours().faint_text);
    apply_->setVisible(!action.empty());
    apply_->setToolTip(tool_tip(action + ". Undo takes it back."));
    copy_->setVisible(!flags.empty());
    copy_->setToolTip(tool_tip(flags));

    if (!bench_.jobs.problem().empty()) return show_text(*warning_, qs(bench_.jobs.problem()), colours().error);
    const Results* results = bench_.store.is_sweeping() ? nullptr : bench_.store.results().get();
    const std::string warnings = results != nullptr ? warnings_about(*results, bench_.changed_since(*results)) : "";
    show_text(*warning_, qs(trim((is_unfolded ? "" : words_.doubts) + " " + warnings)), colours().warning);
}

}  // namespace spillway::gui
