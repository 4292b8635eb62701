#include "gui/panels/chart_panel.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QProgressBar>
#include <QToolButton>
#include <algorithm>

#include "engine/base/text.hpp"
#include "gui/menus.hpp"
#include "gui/qt_text.hpp"
#include "gui/theme.hpp"
#include "gui/widgets.hpp"

namespace spillway::gui {
namespace {

QWidget* menu_button(const QString& text, QMenu* menu) {
    auto* made = new QToolButton;
    made->setText(text);
    made->setMenu(menu);
    made->setPopupMode(QToolButton::InstantPopup);
    return made;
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
      caps_(line_edit("caps", "caps")),
      blocks_(line_edit("blocks", "blocks")),
      vary_(line_edit("vary", "vary: NAME=a,b")),
      options_(new QMenu("Sweep &options", this)),
      view_menu_(new QMenu("&Chart", this)),
      progress_(new QProgressBar),
      summary_(plain_label("summary")),
      warning_(plain_label("warning")),
      view_(new ChartView("chart")) {
    add_boxes();
    fill_menus();
    progress_->setFormat("%v of %m points");
    auto* whole = button("Reset zoom", view_, [this] { view_->reset_zoom(); });
    whole->hide();
    auto* corner = new QVBoxLayout(view_);
    corner->setContentsMargins(4, 4, 4, 4);
    corner->addWidget(whole, 0, Qt::AlignTop | Qt::AlignRight);
    column(this, {row({caps_, blocks_, vary_, menu_button("Options", options_), menu_button("View", view_menu_),
                       menu_button("Export", export_menu)}),
                  progress_, summary_, warning_, view_})
        ->setStretchFactor(view_, 1);

    connect(view_, &ChartView::picked, &bench.sweeper, &Sweeper::pick);
    connect(view_, &ChartView::zoom_changed, whole, &QWidget::setVisible);
    connect(&bench.sweeper, &Sweeper::changed, this, &ChartPanel::refresh);
    connect(&bench.sweeper, &Sweeper::selection_changed, this, [this] { view_->select(bench_.sweeper.selection()); });
    connect(&bench.live, &LiveBuild::changed, this, &ChartPanel::show_summary);
    connect(&bench.document, &Document::opened, this, [this] {
        axes_ = {};
        refresh();
    });
    on_palette_change(*this, [this] { show_summary(); });
    refresh();
}

void ChartPanel::add_boxes() {
    caps_->setToolTip("The caps to try: auto, a list such as 32,64,none, or a range such as 24:128:8");
    blocks_->setToolTip("Block sizes to try: 64,128,256 or 32:512:32 or 16x16,32x8. With caps too, they are crossed.");
    vary_->setToolTip("Defines to vary, each value a series: TILE=16,32; UNROLL=1,4");
    for (QLineEdit* edit : {caps_, blocks_, vary_}) {
        connect(edit, &QLineEdit::returnPressed, this, &ChartPanel::start_sweep);
        connect(edit, &QLineEdit::textChanged, this, [this] {
            AxesText axes = bench_.sweeper.axes();
            axes.caps = caps_->text().toStdString();
            axes.blocks = blocks_->text().toStdString();
            axes.vary.clear();
            for (const QString& part : vary_->text().split(';')) axes.vary.push_back(part.toStdString());
            bench_.sweeper.set_axes(axes);
        });
    }
    connect(&bench_.sweeper, &Sweeper::axes_changed, this, [this] {
        const AxesText& axes = bench_.sweeper.axes();
        for (const auto& [edit, text] :
             {std::pair{caps_, axes.caps}, {blocks_, axes.blocks}, {vary_, join(axes.vary, ";")}}) {
            const QSignalBlocker quiet(edit);
            if (edit->text() != qs(text)) edit->setText(qs(text));
        }
    });
}

void ChartPanel::fill_menus() {
    options_->addSection("Occupancy alone");
    add_choices<Throttle>(
        *options_,
        {{Throttle::automatic, "Where caps give no &curve"},
         {Throttle::on, "&Always lower it"},
         {Throttle::off, "&Never lower it"}},
        [this] { return bench_.sweeper.axes().throttle; },
        [this](Throttle throttle) {
            AxesText axes = bench_.sweeper.axes();
            axes.throttle = throttle;
            bench_.sweeper.set_axes(axes);
        });

    const auto add_part = [this]<class T>(QMenu& menu, T Axes::* part,
                                          const std::vector<std::pair<T, QString>>& choices) {
        add_choices<T>(
            menu, choices, [this, part] { return axes_.*part; },
            [this, part](const T& value) {
                axes_.*part = value;
                refresh();
            });
    };
    add_part(
        *view_menu_, &Axes::kind,
        {{ChartKind::usual, "As &suits the sweep"}, {ChartKind::lines, "&Lines"}, {ChartKind::heat_map, "&Heat map"}});
    view_menu_->addSeparator();
    for (const auto& [part, name] : {std::pair{&Axes::y, QString("y")}, {&Axes::x, QString("x")}}) {
        std::vector<std::pair<std::optional<Measure>, QString>> choices{{std::nullopt, name + ": automatic"}};
        for (const auto& [measure, word] : measure_names.entries)
            choices.emplace_back(measure, name + ": " + qs(title_of(measure)));
        add_part(*view_menu_->addMenu("The &" + name + " axis"), part, choices);
    }
}

void ChartPanel::start_sweep() {
    finish_typing();
    view_->reset_zoom();
    bench_.sweeper.start();
}

void ChartPanel::refresh() {
    const auto& results = bench_.sweeper.results();
    const auto pending = results ? std::ranges::count_if(results->points, &Point::is_pending) : 0;
    view_->show_chart(results ? chart_data(*results, axes_) : ChartData{},
                      pending > 0 ? ""
                      : results
                          ? "No point has a value on both axes. A rate needs a launch, and its amount under [work]."
                          : "Press Sweep (F5) to try a range of register caps.");
    const auto total = pending > 0 ? std::ssize(results->points) : 0;  // none yet: the bar only shows activity
    progress_->setMaximum(static_cast<int>(total));
    progress_->setValue(static_cast<int>(total - pending));
    progress_->setVisible(bench_.sweeper.is_running());
    show_summary();
}

void ChartPanel::show_summary() {
    const Sweeper& sweeper = bench_.sweeper;
    const Results* results = sweeper.is_running() ? nullptr : sweeper.results().get();
    show_text(*summary_, results != nullptr ? qs(trim(summary_of(*results) + " " + occupancy_alone(*results))) : "",
              colours().text);
    if (!sweeper.problem().empty()) return show_text(*warning_, qs(sweeper.problem()), colours().error);
    show_text(*warning_, results != nullptr ? qs(warnings_about(*results, bench_.changed_since(*results))) : "",
              colours().warning);
}

}  // namespace spillway::gui
