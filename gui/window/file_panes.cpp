#include "gui/window/file_panes.hpp"

#include <QMainWindow>
#include <QStackedWidget>
#include <ranges>

#include "gui/common/qt_text.hpp"
#include "gui/common/widgets.hpp"
#include "gui/editor/source_pane.hpp"
#include "gui/editor/source_panes.hpp"
#include "gui/listing/listing_pane.hpp"
#include "gui/listing/sampled_listing.hpp"
#include "gui/panels/attempts_panel.hpp"
#include "gui/panels/buffers_dialog.hpp"
#include "gui/panels/chart_panel.hpp"
#include "gui/panels/compile_panel.hpp"
#include "gui/panels/gauge_bar.hpp"
#include "gui/panels/gpu_chooser.hpp"
#include "gui/panels/launch_panel.hpp"
#include "gui/panels/lesson_panel.hpp"
#include "gui/panels/log_panel.hpp"
#include "gui/panels/matrix_panel.hpp"
#include "gui/panels/occupancy_panel.hpp"
#include "gui/panels/optimize_panel.hpp"
#include "gui/panels/profile_panels.hpp"
#include "gui/panels/registers_panel.hpp"
#include "gui/panels/space_panel.hpp"
#include "gui/panels/table_panels.hpp"
#include "gui/panels/variables_panel.hpp"

namespace spillway::gui {

FilePanes::FilePanes(Workbench& bench, Surroundings around)
    : bench_(bench),
      around_(std::move(around)),
      tool_bar_(new BuildBar(bench, around_.actions)),
      gpus_(gui::gpu_menu(bench, tool_bar_)),
      sources_(new SourcePanes(bench)),
      listing_(new ListingPane(bench, *sources_)) {
    tool_bar_->setParent(&around_.window);
    tool_bar_->hide();
    add_page(around_.workspaces.sources(), sources_);
    add_page(around_.workspaces.gauges(), new GaugeBar(bench));
    add_panels();
    connect(&bench.comparer, &Comparer::point_pinned, this, [this] { show_view(View::why); });
    connect(&bench.buffers, &BufferReader::snapshot_taken, this,
            [this](const auto& snapshot) { (new BuffersDialog(snapshot, &around_.window))->show(); });
}

FilePanes::~FilePanes() {
    const auto pages = std::exchange(pages_, {});
    for (const QWidget* page : pages | std::views::reverse) delete page;
    delete tool_bar_;
}

SourcePane& FilePanes::source() const {
    return sources_->current();
}

void FilePanes::add_page(QStackedWidget& place, QWidget* page) {
    place.addWidget(pages_.emplace_back(page));
}

void FilePanes::add_panels() {
    const auto add = [this](PanelId id, QWidget* panel) { add_page(around_.workspaces.pages(id), panel); };
    auto* lesson = new LessonPanel(bench_);
    add(PanelId::launch, launch_ = new LaunchPanel(bench_));
    add(PanelId::compile, make_compile_panel(bench_));
    add(PanelId::space, space_ = new SpacePanel(bench_));
    add(PanelId::lesson, lesson);
    add(PanelId::log, log_ = new LogPanel(bench_));
    add(PanelId::listing, listing_);
    add(PanelId::variables, new VariablesPanel(bench_));
    add(PanelId::registers, new RegistersPanel(bench_));
    add(PanelId::spills, make_spills_panel(bench_));
    add(PanelId::loops, make_loops_panel(bench_));
    add(PanelId::occupancy, occupancy_ = new OccupancyPanel(bench_.live));
    add(PanelId::variants, make_variants_panel(bench_));
    add(PanelId::matrix, make_matrix_panel(bench_, [this] { show_view(View::sass_diff); }));
    add(PanelId::chart, make_charts());
    add(PanelId::points, make_points_panel(bench_));
    add(PanelId::parameters, make_parameters_panel(bench_));
    add(PanelId::attempts, attempts_ = new AttemptsPanel(bench_));
    add(PanelId::lines, make_lines_panel(bench_));
    add(PanelId::findings, make_findings_panel(bench_));
    add(PanelId::instructions, make_sampled_listing(bench_, *sources_, profile_button(bench_)));
    add(PanelId::stalls, make_stalls_panel(bench_));
    add(PanelId::difference, make_difference_panel(bench_));

    connect(lesson, &QTextBrowser::anchorClicked, this,
            [this](const QUrl& address) { follow_link(address.toString(QUrl::FullyEncoded)); });
    connect(space_, &SpacePanel::sweep_wanted, this, &FilePanes::start_sweep);
    connect(attempts_, &AttemptsPanel::compared, this, [this] { show_view(View::sass_diff); });
    connect(attempts_, &AttemptsPanel::failed, this, &FilePanes::failed);
}

QWidget* FilePanes::make_charts() {
    auto* charts = new QStackedWidget;
    auto* optimization = new OptimizePanel(bench_);
    charts->addWidget(chart_ = new ChartPanel(bench_, around_.export_menu));
    charts->addWidget(optimization);
    const auto show_sweep = [this, charts] { charts->setCurrentWidget(chart_); };
    connect(optimization, &OptimizePanel::closed, charts, show_sweep);
    connect(&bench_.store, &ResultsStore::changed, charts, [this, show_sweep] {
        if (bench_.store.is_sweeping()) show_sweep();
    });
    connect(optimization, &OptimizePanel::report_wanted, this, &FilePanes::optimization_report_wanted);
    connect(&bench_.optimizer, &Optimizer::started, charts, [this, charts, optimization] {
        charts->setCurrentWidget(optimization);
        around_.workspaces.bring_forward(PanelId::chart);
    });
    return charts;
}

void FilePanes::start_sweep() {
    static_cast<QStackedWidget*>(chart_->parentWidget())->setCurrentWidget(chart_);
    around_.workspaces.bring_forward(PanelId::chart);
    chart_->start_sweep();
}

void FilePanes::show() {
    const auto* charts_before = static_cast<QStackedWidget*>(around_.workspaces.pages(PanelId::chart).currentWidget());
    chart_->take_overlays_of(*static_cast<ChartPanel*>(charts_before->widget(0)));
    for (QWidget* page : pages_) static_cast<QStackedWidget*>(page->parentWidget())->setCurrentWidget(page);
    for (QToolBar* other : around_.window.findChildren<QToolBar*>(Qt::FindDirectChildrenOnly))
        around_.window.removeToolBar(other);
    around_.window.addToolBar(tool_bar_);
    tool_bar_->show();
}

void FilePanes::set_code_font(const QFont& font) {
    sources_->set_code_font(font);
    for (const QWidget* page : pages_) {
        for (ListingView* view : page->findChildren<ListingView*>()) view->setFont(font);
        for (DiffView* view : page->findChildren<DiffView*>()) view->setFont(font);
    }
}

void FilePanes::follow_link(const QString& address) {
    const auto link = parse_lesson_link(address);
    if (const auto followed = link.and_then([this](const LessonLink& parsed) { return bench_.follow(parsed); });
        !followed)
        return emit failed(qs(followed.error().message));
    if (link->calculation || link->build) occupancy_->calculate(link->calculation);
    if (link->build) listing_->leave_idle_diff();
    if (link->view) show_view(*link->view);
}

void FilePanes::show_view(View view) {
    Workspaces& workspaces = around_.workspaces;
    switch (view) {
        case View::sass:
        case View::ptx:
            workspaces.bring_forward(PanelId::listing);
            return listing_->show_tab(view == View::sass ? ListingPane::sass_tab : ListingPane::ptx_tab);
        case View::sass_diff:
        case View::ptx_diff:
            workspaces.bring_forward(PanelId::listing);
            bench_.comparer.compare(view == View::sass_diff ? Code::sass : Code::ptx);
            return listing_->show_tab(ListingPane::diff_tab);
        case View::peak:
        case View::barrier:
            workspaces.bring_forward(PanelId::registers);
            bench_.focus.pick_register({});
            return bench_.focus.go_to(view == View::peak ? RegisterFocus::Goal::peak
                                                         : RegisterFocus::Goal::next_barrier);
        case View::variables:
            workspaces.bring_forward(PanelId::variables);
            return bench_.focus.go_to(RegisterFocus::Goal::peak);
        case View::findings:
        case View::time: return workspaces.bring_forward(view == View::time ? PanelId::stalls : PanelId::findings);
        case View::why: return workspaces.bring_forward(PanelId::difference);
        case View::spills: return workspaces.bring_forward(PanelId::spills);
        case View::variants: return workspaces.bring_forward(PanelId::variants);
        case View::occupancy: return workspaces.bring_forward(PanelId::occupancy);
        case View::chart: return workspaces.bring_forward(PanelId::points);
    }
}

}  // namespace spillway::gui
