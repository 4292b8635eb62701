#include "gui/panels/chart_panel.hpp"

#include <QFileDialog>
#include <QGridLayout>
#include <QLabel>
#include <QMenu>
#include <QMessageBox>
#include <QProgressBar>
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

QString why_empty(const Axes& axes) {
    if (axes.kind == ChartKind::roofline) return "A roofline needs launches of a kernel that does floating-point work.";
    if (axes.kind == ChartKind::importance) return "This chart needs at least ten timed points.";
    for (const auto& measure : {axes.x, axes.y})
        if (measure == Measure::achieved_occupancy || measure == Measure::dram)
            return "This figure comes from Nsight Compute. Add its counters from the Run menu.";
    return "No point has a value on both axes. A rate needs a timed launch, and the work per launch from the Launch "
           "panel.";
}

}  // namespace

ChartPanel::ChartPanel(Workbench& bench, QMenu* export_menu)
    : bench_(bench),
      view_menu_(new QMenu("&Chart", this)),
      progress_(new QProgressBar),
      connection_(plain_label("connection")),
      waiting_(plain_label("waiting")),
      resume_(row({button("Resume the sweep", this, [&bench] { bench.sweeper.resume(); }), nullptr})),
      verdict_(new VerdictBar(bench)),
      view_(new ChartView("chart")),
      sweep_(with_icon(button("Sweep", this, [this] { start_sweep(); }), Icon::run)) {
    fill_menus();
    auto* whole = button("Reset zoom", view_, [this] { view_->reset_zoom(); });
    whole->hide();
    QWidget* tools = row({nullptr, whole, with_icon(menu_button("View", view_menu_), Icon::view),
                          with_icon(menu_button("Export", export_menu), Icon::export_file)});
    tools->layout()->setContentsMargins({});
    auto* over = new QGridLayout(view_);
    over->setContentsMargins(space::small, space::small, space::small, space::small);
    over->addWidget(tools_ = tools, 0, 0, Qt::AlignTop | Qt::AlignRight);
    over->addWidget(sweep_, 1, 0, Qt::AlignTop | Qt::AlignHCenter);
    over->setRowStretch(0, 1);
    over->setRowStretch(1, 1);
    view_->keep_free(tools);
    column(this, {connection_, waiting_, progress_, verdict_, resume_, view_})->setStretchFactor(view_, 1);

    connect(&bench.applier, &Applier::settled, this, &ChartPanel::measure_roofs);
    connect(view_, &ChartView::picked, &bench.store, &ResultsStore::pick);
    connect(view_, &ChartView::second_picked, this, [&bench](std::size_t point) { bench.compare_with(point); });
    connect(view_, &ChartView::zoom_changed, whole, &QWidget::setVisible);
    connect(&bench.store, &ResultsStore::changed, this, &ChartPanel::refresh);
    connect(&bench.jobs, &GpuJobs::changed, this, &ChartPanel::show_progress);
    connect(&bench.tools, &Tools::remotes_changed, this, &ChartPanel::show_progress);
    connect(&bench.tools, &Tools::gpus_found, this, &ChartPanel::refresh);
    connect(&bench.store, &ResultsStore::selection_changed, this, [this] { view_->select(bench_.store.selection()); });
    connect(&bench.document, &Document::opened, this, [this] {
        axes_ = {.overlays = axes_.overlays};
        refresh();
    });
    refresh();
}

void ChartPanel::fill_menus() {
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
            if (const auto& results = bench_.store.results())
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
        const auto& results = bench_.store.results();
        if (results && !std::ranges::contains(axes_.overlays, results)) axes_.overlays.push_back(results);
    });
    QAction* load = add(*view_menu_, "&Overlay results files\u2026", {}, [this] { overlay_files(); });
    QAction* clear = add(*view_menu_, "&Clear the overlays", {}, [this] {
        axes_.overlays.clear();
        refresh();
    });
    connect(view_menu_, &QMenu::aboutToShow, this, [=, this] {
        const auto& results = bench_.store.results();
        keep->setEnabled(results && !bench_.store.is_sweeping() && !std::ranges::contains(axes_.overlays, results));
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
    const auto& results = bench_.store.results();
    if (bench_.jobs.has(GpuJobKind::sweep) || bench_.jobs.has(GpuJobKind::peak_rates)) return;
    if (axes_.kind == ChartKind::roofline && results && results->gpu && !results->ceilings && !results->cancelled)
        bench_.profiler.measure_ceilings();
}

void ChartPanel::start_sweep() {
    finish_typing();
    view_->reset_zoom();
    bench_.sweeper.start();
}

void ChartPanel::refresh() {
    const auto results = bench_.store.results();
    Axes axes = axes_;
    if (axes.kind == ChartKind::usual && results && results->is_search() && results->gpu && bench_.store.is_sweeping())
        axes.kind = ChartKind::progress;
    const QString if_empty =
        bench_.store.is_sweeping() ? ""
        : results                  ? why_empty(axes_)
        : bench_.live.gpu()
            ? "A sweep times the kernel under each register cap, and charts its speed against occupancy."
            : "With no GPU, a sweep compiles each register cap, and charts registers, spills and occupancy.";
    tools_->setVisible(results != nullptr);
    charting_.start(results ? results->points.size() : 0, [=, this, ghost = bench_.store.ghost(), ghost_axes = axes_] {
        auto chart = std::make_shared<ChartData>(results ? chart_data(*results, axes) : ChartData{});
        if (ghost) add_ghost(*chart, chart_data(*ghost, ghost_axes));
        return [=, this] { view_->show_chart(std::move(*chart), if_empty); };
    });
    show_progress();
}

void ChartPanel::show_progress() {
    const auto& results = bench_.store.results();
    const FileJobs& jobs = bench_.jobs;
    const auto pending = results ? std::ranges::count_if(results->points, &Point::is_pending) : 0;
    sweep_->setVisible(!results && !jobs.is_busy());
    show_text(*waiting_, jobs.running() ? "" : qs(jobs.status()), colours().text);
    if (results && results->is_search() && bench_.store.is_sweeping()) {
        progress_->setMaximum(static_cast<int>(results->space->most_points));
        progress_->setValue(static_cast<int>(results->points.size()));
        progress_->setFormat("%v of %m points");
    } else {
        const auto total = pending > 0 ? std::ssize(results->points) : 0;  // none yet: the bar only shows activity
        progress_->setMaximum(static_cast<int>(total));
        progress_->setValue(static_cast<int>(total - pending));
        progress_->setFormat(pending > 0 ? "%v of %m points" : qs(jobs.running().transform(doing).value_or("")));
    }
    progress_->setVisible(jobs.running().has_value());
    resume_->setVisible(bench_.sweeper.can_resume());
    const Tools& tools = bench_.tools;
    const bool is_waiting = tools.remote() && tools.connection_stage() < ConnectionStage::connected;
    show_text(*connection_, is_waiting ? qs(describe(tools.connection_stage(), *tools.remote()) + "\u2026") : "",
              colours().text);
}

}  // namespace spillway::gui
