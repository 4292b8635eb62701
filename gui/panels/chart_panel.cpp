#include "gui/panels/chart_panel.hpp"

#include <QProgressBar>
#include <QToolButton>
#include <algorithm>

#include "engine/base/text.hpp"
#include "gui/qt_text.hpp"
#include "gui/widgets.hpp"

namespace spillway::gui {
namespace {

QComboBox* axis_picker(const QString& axis) {
    QComboBox* picker = combo_box(axis + " axis", "What the " + axis + " axis shows");
    picker->addItem(axis + ": automatic");
    for (const auto& [measure, name] : measure_names.entries)
        picker->addItem(axis + ": " + qs(title_of(measure)), static_cast<int>(measure));
    picker->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    picker->setMinimumContentsLength(8);
    return picker;
}

std::optional<Measure> picked_measure(const QComboBox& picker) {
    return picker.currentData().isValid() ? std::optional(static_cast<Measure>(picker.currentData().toInt()))
                                          : std::nullopt;
}

std::string warnings_about(const Results& results, const std::string& what_changed) {
    std::vector<std::string> warnings = results.remarks;
    if (!what_changed.empty()) warnings.insert(warnings.begin(), fmt("Out of date: {} changed since.", what_changed));
    if (results.cancelled) warnings.emplace_back("Cancelled before the end.");
    const auto failed = std::ranges::count_if(results.points, [](const Point& point) {
        return point.status != Status::ok && point.status != Status::not_launched;
    });
    if (failed > 0) warnings.push_back(fmt("{} failed; the table says why.", count_of(failed, "point", "points")));
    if (results.gpu && !results.guesses.empty())
        warnings.emplace_back("The launch is partly guessed; see the Launch panel.");
    return join(warnings, " ");
}

}  // namespace

ChartPanel::ChartPanel(Workbench& bench, QMenu* export_menu)
    : bench_(bench),
      caps_(line_edit("caps", "caps: auto")),
      vary_(line_edit("vary", "vary: NAME=a,b")),
      y_(axis_picker("y")),
      x_(axis_picker("x")),
      progress_(new QProgressBar),
      summary_(plain_label("summary")),
      warning_(plain_label("warning")),
      view_(new ChartView) {
    caps_->setToolTip("The caps to try: auto, a list such as 32,64,none, or a range such as 24:128:8");
    vary_->setToolTip("Defines to vary, each value a series: TILE=16,32; UNROLL=1,4");
    progress_->setFormat("%v of %m points");
    auto* exports = new QToolButton;
    exports->setText("Export");
    exports->setMenu(export_menu);
    exports->setPopupMode(QToolButton::InstantPopup);
    auto* whole = button("Reset zoom", view_, [this] { view_->reset_zoom(); });
    whole->hide();
    auto* corner = new QVBoxLayout(view_);
    corner->setContentsMargins(4, 4, 4, 4);
    corner->addWidget(whole, 0, Qt::AlignTop | Qt::AlignRight);
    column(this, {row({caps_, vary_, y_, x_, exports}), progress_, summary_, warning_, view_})
        ->setStretchFactor(view_, 1);

    for (QLineEdit* edit : {caps_, vary_}) connect(edit, &QLineEdit::returnPressed, this, &ChartPanel::start_sweep);
    for (QComboBox* picker : {x_, y_}) connect(picker, &QComboBox::currentIndexChanged, this, &ChartPanel::refresh);
    connect(view_, &ChartView::picked, &bench.sweeper, &Sweeper::pick);
    connect(view_, &ChartView::zoom_changed, whole, &QWidget::setVisible);
    connect(&bench.sweeper, &Sweeper::changed, this, &ChartPanel::refresh);
    connect(&bench.sweeper, &Sweeper::selection_changed, this, [this] { view_->select(bench_.sweeper.selection()); });
    connect(&bench.live, &LiveBuild::changed, this, &ChartPanel::show_summary);
    connect(&bench.document, &Document::opened, this, [this] {
        for (QLineEdit* edit : {caps_, vary_}) edit->clear();
        for (QComboBox* picker : {x_, y_}) picker->setCurrentIndex(0);
    });
    on_palette_change(*this, [this] { show_summary(); });
    refresh();
}

void ChartPanel::start_sweep() {
    finish_typing();
    view_->reset_zoom();
    bench_.sweeper.start(caps_->text().toStdString(), vary_->text().toStdString());
}

Axes ChartPanel::axes() const {
    return {picked_measure(*x_), picked_measure(*y_)};
}

void ChartPanel::refresh() {
    const auto& results = bench_.sweeper.results();
    view_->show_results(results, axes());
    const auto pending = results ? std::ranges::count_if(results->points, &Point::is_pending) : 0;
    const auto total = pending > 0 ? std::ssize(results->points) : 0;  // none yet: the bar only shows activity
    progress_->setMaximum(static_cast<int>(total));
    progress_->setValue(static_cast<int>(total - pending));
    progress_->setVisible(bench_.sweeper.is_running());
    show_summary();
}

void ChartPanel::show_summary() {
    const Sweeper& sweeper = bench_.sweeper;
    const bool has_summary = sweeper.results() && !sweeper.is_running();
    show_text(*summary_, has_summary ? qs(summary_of(*sweeper.results())) : "", colours().text);
    if (!sweeper.problem().empty()) return show_text(*warning_, qs(sweeper.problem()), colours().error);
    show_text(*warning_,
              has_summary ? qs(warnings_about(*sweeper.results(), bench_.changed_since(*sweeper.results()))) : "",
              colours().warning);
}

}  // namespace spillway::gui
