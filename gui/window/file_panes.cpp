#include "gui/window/file_panes.hpp"

#include <QMainWindow>
#include <QStackedWidget>
#include <ranges>

#include "gui/common/qt_text.hpp"
#include "gui/common/widgets.hpp"
#include "gui/editor/source_tabs.hpp"
#include "gui/listing/listing_pane.hpp"
#include "gui/panels/buffers_dialog.hpp"
#include "gui/panels/build_bar.hpp"
#include "gui/panels/chart_panel.hpp"
#include "gui/panels/gpu_chooser.hpp"
#include "gui/panels/launch_panel.hpp"
#include "gui/panels/lesson_panel.hpp"
#include "gui/panels/log_panel.hpp"
#include "gui/panels/occupancy_panel.hpp"
#include "gui/panels/profile_panels.hpp"
#include "gui/panels/registers_panel.hpp"
#include "gui/panels/resources_bar.hpp"
#include "gui/panels/table_panels.hpp"

namespace spillway::gui {

FilePanes::FilePanes(Workbench& bench, Surroundings around)
    : bench_(bench),
      around_(std::move(around)),
      tool_bar_(new BuildBar(bench, around_.file_actions, around_.sweep)),
      gpus_(gui::gpu_menu(bench, tool_bar_)),
      sources_(new SourceTabs(bench)),
      listing_(new ListingPane(bench, *sources_)) {
    tool_bar_->setParent(&around_.window);
    tool_bar_->hide();
    add_page(around_.centre.sources(), sources_);
    add_page(around_.centre.listings(), listing_);
    add_page(around_.centre.counts(), new ResourcesBar(bench));
    add_panels();
    on_visibility_change(listing_->comparison(), [this](bool) {
        if (!pages_.empty() && around_.centre.listings().currentWidget() == listing_) share_width();
    });
    connect(&bench.sweeper, &Sweeper::snapshot_taken, this,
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
    const auto add = [this](Dock which, QWidget* panel) { add_page(around_.docks.pages(which), panel); };
    auto* lesson = new LessonPanel(bench_);
    add(Dock::launch, launch_ = new LaunchPanel(bench_));
    add(Dock::lesson, lesson);
    add(Dock::log, log_ = new LogPanel(bench_));
    add(Dock::chart, chart_ = new ChartPanel(bench_, around_.export_menu));
    add(Dock::points, make_points_panel(bench_));
    add(Dock::variants, make_variants_panel(bench_));
    add(Dock::findings, make_findings_panel(bench_));
    add(Dock::lines, make_lines_panel(bench_));
    add(Dock::stalls, make_stalls_panel(bench_));
    add(Dock::difference, make_difference_panel(bench_));
    add(Dock::loops, make_loops_panel(bench_));
    add(Dock::registers, new RegistersPanel(bench_));
    add(Dock::spills, make_spills_panel(bench_));
    add(Dock::occupancy, occupancy_ = new OccupancyPanel(bench_.live));

    connect(lesson, &QTextBrowser::anchorClicked, this,
            [this](const QUrl& address) { follow_link(address.toString(QUrl::FullyEncoded)); });
    connect(&bench_.document, &Document::opened, this, [this] {
        if (bench_.document.sample())
            around_.docks.bring_forward(Dock::lesson);
        else if (around_.docks.pages(Dock::lesson).isVisible())
            around_.docks.bring_forward(Dock::launch);
    });
}

void FilePanes::show() {
    chart_->take_overlays_of(*static_cast<ChartPanel*>(around_.docks.pages(Dock::chart).currentWidget()));
    for (QWidget* page : pages_) static_cast<QStackedWidget*>(page->parentWidget())->setCurrentWidget(page);
    // Only one tool bar is in the layout, whose saved state knows them by name.
    for (QToolBar* other : around_.window.findChildren<QToolBar*>(Qt::FindDirectChildrenOnly))
        around_.window.removeToolBar(other);
    around_.window.addToolBar(tool_bar_);
    tool_bar_->show();
    share_width();
}

void FilePanes::share_width() {
    if (listing_->comparison().isHidden()) return around_.centre.return_width();
    around_.centre.lend_width(source().editor().fontMetrics().horizontalAdvance('0'));
}

void FilePanes::set_code_font(const QFont& font) {
    sources_->set_code_font(font);
    for (QTableView* view : listing_->findChildren<QTableView*>()) view->setFont(font);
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
    const Docks& docks = around_.docks;
    switch (view) {
        case View::sass: return listing_->show_tab(ListingPane::sass_tab);
        case View::ptx: return listing_->show_tab(ListingPane::ptx_tab);
        case View::sass_diff:
        case View::ptx_diff:
            bench_.comparer.compare(view == View::sass_diff ? Code::sass : Code::ptx);
            return listing_->show_tab(ListingPane::diff_tab);
        case View::peak:
        case View::barrier:
            bench_.focus.pick_register({});
            bench_.focus.go_to(view == View::peak ? RegisterFocus::Goal::peak : RegisterFocus::Goal::next_barrier);
            return docks.bring_forward(Dock::registers);
        case View::findings: return docks.bring_forward(Dock::findings);
        case View::spills: return docks.bring_forward(Dock::spills);
        case View::variants: return docks.bring_forward(Dock::variants);
        case View::occupancy: return docks.bring_forward(Dock::occupancy);
        case View::chart: docks.bring_forward(Dock::points); return docks.bring_forward(Dock::chart);
    }
}

}  // namespace spillway::gui
