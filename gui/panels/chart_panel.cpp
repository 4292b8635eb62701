#include "gui/panels/chart_panel.hpp"

#include <QBoxLayout>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QMessageBox>
#include <QProgressBar>
#include <QToolButton>
#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/results/results_file.hpp"
#include "engine/sweep/parameters.hpp"
#include "gui/common/menus.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {
namespace {

QWidget* menu_button(const QString& text, QMenu* menu) {
    auto* made = new QToolButton;
    made->setText(text);
    made->setMenu(menu);
    made->setPopupMode(QToolButton::InstantPopup);
    return made;
}

QString why_empty(const Axes& axes) {
    if (axes.kind == ChartKind::roofline) return "A roofline needs launches of a kernel that does floating-point work.";
    if (axes.kind == ChartKind::importance) return "That takes ten timed points or more.";
    for (const auto& measure : {axes.x, axes.y})
        if (measure == Measure::achieved_occupancy || measure == Measure::dram)
            return "That comes from Nsight Compute: see the Run menu.";
    return "No point has a value on both axes. A rate needs a launch, and its amount under [work].";
}

}  // namespace

ChartPanel::ChartPanel(Workbench& bench, QMenu* export_menu)
    : bench_(bench),
      caps_(line_edit("caps", "caps")),
      blocks_(line_edit("blocks", "blocks")),
      vary_(line_edit("vary", "vary: NAME=a,b")),
      where_(line_edit("where", "where: a * b <= 1024")),
      budget_(line_edit("budget", "budget: 100 or 30s")),
      options_(new QMenu("Sweep &options", this)),
      view_menu_(new QMenu("&Chart", this)),
      progress_(new QProgressBar),
      connection_(plain_label("connection")),
      resume_(row({button("Resume the sweep", this, [&bench] { bench.sweeper.resume(); }), nullptr})),
      verdict_(new VerdictBar(bench)),
      view_(new ChartView("chart")) {
    add_boxes();
    fill_menus();
    auto* whole = button("Reset zoom", view_, [this] { view_->reset_zoom(); });
    whole->hide();
    auto* corner = new QVBoxLayout(view_);
    corner->setContentsMargins(4, 4, 4, 4);
    corner->addWidget(whole, 0, Qt::AlignTop | Qt::AlignRight);
    column(this, {row({caps_, blocks_, vary_, where_}),
                  row({budget_, nullptr, menu_button("Options", options_), menu_button("View", view_menu_),
                       menu_button("Export", export_menu)}),
                  connection_, progress_, verdict_, resume_, view_})
        ->setStretchFactor(view_, 1);

    connect(&bench.applier, &Applier::settled, this, &ChartPanel::measure_roofs);
    connect(view_, &ChartView::picked, &bench.sweeper, &Sweeper::pick);
    connect(view_, &ChartView::second_picked, this, [&bench](std::size_t point) { bench.compare_with(point); });
    connect(view_, &ChartView::zoom_changed, whole, &QWidget::setVisible);
    connect(&bench.sweeper, &Sweeper::changed, this, &ChartPanel::refresh);
    connect(&bench.tools, &Tools::remotes_changed, this, &ChartPanel::refresh);
    connect(&bench.sweeper, &Sweeper::selection_changed, this, [this] { view_->select(bench_.sweeper.selection()); });
    connect(&bench.document, &Document::opened, this, [this] {
        axes_ = {.overlays = axes_.overlays};
        refresh();
    });
    refresh();
}

void ChartPanel::add_boxes() {
    caps_->setToolTip("The caps to try: auto, a list such as 32,64,none, or a range such as 24:128:8");
    blocks_->setToolTip("Block sizes to try: 64,128,256 or 32:512:32 or 16x16,32x8. With caps too, they are crossed.");
    vary_->setToolTip("Defines to vary, each value a series: TILE=16,32; UNROLL=1,4");
    where_->setToolTip("Restrictions, with semicolons between: block_x * block_y <= 1024; TILE % block_x == 0");
    budget_->setToolTip("Search a large space, and stop after this many points or this long: 100, 30s, 5min");
    for (QLineEdit* edit : {caps_, blocks_, vary_, where_, budget_}) {
        connect(edit, &QLineEdit::returnPressed, this, &ChartPanel::start_sweep);
        connect(edit, &QLineEdit::textChanged, this, [this] {
            AxesText axes = bench_.sweeper.axes();
            axes.caps = caps_->text().toStdString();
            axes.blocks = blocks_->text().toStdString();
            axes.vary.clear();
            for (const QString& part : vary_->text().split(';')) axes.vary.push_back(part.toStdString());
            axes.restrictions.clear();
            for (const QString& part : where_->text().split(';')) axes.restrictions.push_back(part.toStdString());
            axes.budget = budget_->text().toStdString();
            bench_.sweeper.set_axes(axes);
        });
    }
    connect(&bench_.sweeper, &Sweeper::axes_changed, this, [this] {
        const AxesText& axes = bench_.sweeper.axes();
        for (const auto& [edit, text] : {std::pair{caps_, axes.caps},
                                         {blocks_, axes.blocks},
                                         {vary_, join(axes.vary, ";")},
                                         {where_, join(axes.restrictions, ";")},
                                         {budget_, axes.budget}}) {
            const QSignalBlocker quiet(edit);
            if (edit->text() == qs(text)) continue;
            edit->setText(qs(text));
            edit->setCursorPosition(0);
        }
    });
}

void ChartPanel::fill_menus() {
    Sweeper& sweeper = bench_.sweeper;
    add_switch(
        *options_, "&Thorough: measure all points alike", [&sweeper] { return sweeper.is_thorough(); },
        [&sweeper](bool on) { sweeper.set_thorough(on); });
    add_switch(
        *options_, "&Repeat after each edit", [&sweeper] { return sweeper.repeats(); },
        [&sweeper](bool on) { sweeper.set_repeats(on); });
    add_switch(
        *options_, "Also try &spilling to shared memory", [&sweeper] { return sweeper.axes().spills_to_shared; },
        [&sweeper](bool on) {
            AxesText axes = sweeper.axes();
            axes.spills_to_shared = on;
            sweeper.set_axes(axes);
        });
    options_->addSeparator();
    add_choices<PaddingSweep>(
        *options_,
        {{PaddingSweep::automatic, "Pad shared memory where &caps do not change the occupancy"},
         {PaddingSweep::on, "&Always pad shared memory"},
         {PaddingSweep::off, "&Never pad shared memory"}},
        [this] { return bench_.sweeper.axes().padding; },
        [this](PaddingSweep padding) {
            AxesText axes = bench_.sweeper.axes();
            axes.padding = padding;
            bench_.sweeper.set_axes(axes);
        });

    const auto add_part = [this]<class T>(QMenu& menu, T Axes::* part,
                                          const std::vector<std::pair<T, QString>>& choices) {
        add_choices<T>(
            menu, choices, [this, part] { return axes_.*part; },
            [this, part](const T& value) {
                axes_.*part = value;
                refresh();
                measure_roofs();
            });
    };
    add_part(*view_menu_, &Axes::kind,
             {{ChartKind::usual, "&Automatic"},
              {ChartKind::lines, "&Lines"},
              {ChartKind::heat_map, "&Heat map"},
              {ChartKind::roofline, "&Roofline"},
              {ChartKind::progress, "&Best time against points tried"},
              {ChartKind::importance, "Which &parameters matter"}});
    view_menu_->addSeparator();
    for (const auto& [part, name] : {std::pair{&Axes::y, QString("y")}, {&Axes::x, QString("x")}}) {
        std::vector<std::pair<std::optional<Measure>, QString>> choices{{std::nullopt, name + ": automatic"}};
        for (const auto& [measure, word] : measure_names.entries)
            choices.emplace_back(measure, name + ": " + qs(title_of(measure)));
        add_part(*view_menu_->addMenu("The &" + name + " axis"), part, choices);
    }
    add_parameter_menus();
    add_overlay_entries();
}

void ChartPanel::add_parameter_menus() {
    for (const auto& [part, title] :
         {std::pair{&Axes::columns, "The heat map's colu&mns"}, {&Axes::rows, "The heat map's ro&ws"}}) {
        QMenu* menu = view_menu_->addMenu(title);
        connect(menu, &QMenu::aboutToShow, this, [this, menu, part] {
            menu->clear();
            std::vector<std::string> names{""};
            if (const auto& results = bench_.sweeper.results())
                for (const Parameter& parameter : varied_parameters(*results)) names.push_back(parameter.name);
            for (const std::string& name : names) {
                QAction* action =
                    add(*menu, name.empty() ? "automatic" : printable(name).replace("&", "&&"), {}, [this, part, name] {
                        axes_.*part = name;
                        axes_.kind = ChartKind::heat_map;
                        refresh();
                    });
                action->setCheckable(true);
                action->setChecked(axes_.*part == name);
            }
        });
    }
}

void ChartPanel::add_overlay_entries() {
    view_menu_->addSeparator();
    QAction* keep = add(*view_menu_, "&Keep this run on the chart", {}, [this] {
        const auto& results = bench_.sweeper.results();
        if (results && !std::ranges::contains(axes_.overlays, results)) axes_.overlays.push_back(results);
    });
    QAction* load = add(*view_menu_, "&Overlay results files\u2026", {}, [this] { overlay_files(); });
    QAction* clear = add(*view_menu_, "&Clear the overlays", {}, [this] {
        axes_.overlays.clear();
        refresh();
    });
    connect(view_menu_, &QMenu::aboutToShow, this, [=, this] {
        const auto& results = bench_.sweeper.results();
        keep->setEnabled(results && !bench_.sweeper.is_sweeping() && !std::ranges::contains(axes_.overlays, results));
        load->setEnabled(results != nullptr);
        clear->setEnabled(!axes_.overlays.empty());
    });
}

void ChartPanel::take_overlays_of(const ChartPanel& other) {
    if (axes_.overlays == other.axes_.overlays) return;
    axes_.overlays = other.axes_.overlays;
    refresh();
}

void ChartPanel::overlay_files() {
    for (const QString& path : QFileDialog::getOpenFileNames(this, "Overlay results", {}, "Results (*.json)")) {
        if (auto results = read_results(to_path(path))) {
            axes_.overlays.push_back(std::make_shared<const Results>(std::move(*results)));
        } else {
            QMessageBox box(QMessageBox::Warning, "Spillway", qs(results.error().message), QMessageBox::Ok, this);
            box.setTextFormat(Qt::PlainText);
            box.exec();
        }
    }
    refresh();
}

void ChartPanel::measure_roofs() {
    const auto& results = bench_.sweeper.results();
    if (axes_.kind == ChartKind::roofline && results && results->gpu && !results->ceilings && !results->cancelled)
        bench_.profiler.measure_ceilings();
}

void ChartPanel::start_sweep() {
    finish_typing();
    view_->reset_zoom();
    bench_.sweeper.start();
}

void ChartPanel::refresh() {
    const auto& results = bench_.sweeper.results();
    const auto pending = results ? std::ranges::count_if(results->points, &Point::is_pending) : 0;
    Axes axes = axes_;
    if (axes.kind == ChartKind::usual && results && results->is_search() && results->gpu &&
        bench_.sweeper.is_sweeping())
        axes.kind = ChartKind::progress;
    ChartData chart = results ? chart_data(*results, axes) : ChartData{};
    if (const auto& ghost = bench_.sweeper.ghost()) add_ghost(chart, chart_data(*ghost, axes_));
    view_->show_chart(std::move(chart), pending > 0 || bench_.sweeper.is_sweeping() ? ""
                                        : results ? why_empty(axes_)
                                                  : "Press Sweep (F5) to try a range of register caps.");
    const auto total = pending > 0 ? std::ssize(results->points) : 0;  // none yet: the bar only shows activity
    progress_->setMaximum(static_cast<int>(total));
    progress_->setValue(static_cast<int>(total - pending));
    progress_->setFormat(pending > 0 ? "%v of %m points" : qs(bench_.sweeper.doing()));
    if (results && results->is_search() && bench_.sweeper.is_sweeping()) {
        progress_->setMaximum(static_cast<int>(results->space->most_points));
        progress_->setValue(static_cast<int>(results->points.size()));
        progress_->setFormat("%v of %m points");
    }
    progress_->setVisible(bench_.sweeper.is_running());
    resume_->setVisible(bench_.sweeper.can_resume());
    const Tools& tools = bench_.tools;
    const bool is_waiting = tools.remote() && tools.connection_stage() < ConnectionStage::connected;
    show_text(*connection_, is_waiting ? qs(describe(tools.connection_stage(), *tools.remote()) + "\u2026") : "",
              colours().text);
}

}  // namespace spillway::gui
