#include <QActionGroup>
#include <QDockWidget>
#include <QInputDialog>
#include <QMenuBar>
#include <QMessageBox>

#include "gui/editor/source_pane.hpp"
#include "gui/editor/text_edits.hpp"
#include "gui/gallery.hpp"
#include "gui/listing/listing_pane.hpp"
#include "gui/main_window.hpp"
#include "gui/menus.hpp"
#include "gui/panels/chart_panel.hpp"
#include "gui/panels/log_panel.hpp"
#include "gui/qt_text.hpp"
#include "gui/widgets.hpp"

namespace spillway::gui {
QList<QAction*> MainWindow::add_file_menu(QMenu* export_menu) {
    QMenu& menu = *menuBar()->addMenu("&File");
    add(menu, "&New", QKeySequence::New, [this] { files_.start_new(); });
    QAction* open = add(menu, "&Open\u2026", QKeySequence::Open, [this] { files_.ask_and_open(); });
    open->setIconText("Open");
    QMenu* recent = menu.addMenu("Open &recent");
    recent->setObjectName("recent");
    connect(recent, &QMenu::aboutToShow, this, [this, recent] {
        recent->clear();
        for (const QString& path : FileCommands::recent_files())
            add(*recent, QString(path).replace("&", "&&"), {}, [this, path] { files_.open(to_path(path)); });
        if (recent->isEmpty()) recent->addAction("No files yet")->setEnabled(false);
    });
    QMenu* samples = menu.addMenu("Sa&mples");
    add(*samples, "&Gallery\u2026", {}, [this] { (new Gallery(files_, this))->open(); });
    samples->addSeparator();
    for (const Sample& sample : installed_samples())
        add(*samples, qs(sample.title), {}, [this, path = sample.source] { files_.open(path); });
    menu.addSeparator();
    add(menu, "&Save", QKeySequence::Save, [this] { files_.save(); });
    add(menu, "Save &as\u2026", {"Ctrl+Shift+S"}, [this] { files_.save_as(); });
    menu.addMenu(export_menu);
    fill_export_menu(*export_menu);
    menu.addSeparator();
    add(menu, "&Quit", {"Ctrl+Q"}, [this] { close(); });
    return {open, samples->menuAction()};
}

void MainWindow::fill_export_menu(QMenu& menu) {
    add(menu, "&Chart as PNG, SVG or PDF\u2026", {"Ctrl+E"}, [this] { files_.export_chart(chart_->axes()); });
    add(menu, "Chart to the clip&board", {"Ctrl+Shift+C"}, [this] { files_.copy_chart(chart_->axes()); });
    add(menu, "&Table as CSV\u2026", {}, [this] { files_.export_table(); });
    add(menu, "&Results as JSON\u2026", {}, [this] { files_.export_results(); });
    const auto enable = [this, &menu] {
        for (QAction* action : menu.actions()) action->setEnabled(bench_.sweeper.results() != nullptr);
    };
    connect(&bench_.sweeper, &Sweeper::changed, &menu, enable);
    enable();
}

void MainWindow::add_edit_menu() {
    QMenu& menu = *menuBar()->addMenu("&Edit");
    CodeEditor* editor = &source_->editor();
    FindBar* finder = &source_->find_bar();
    // Whichever text has the focus takes these keys itself, so here they are only shown.
    add(menu, "&Undo\tCtrl+Z", {}, [editor] { editor->undo(); });
    add(menu, "&Redo\tCtrl+Shift+Z", {}, [editor] { editor->redo(); });
    menu.addSeparator();
    add(menu, "Cu&t\tCtrl+X", {}, [editor] { editor->cut(); });
    add(menu, "&Copy\tCtrl+C", {}, [editor] { editor->copy(); });
    add(menu, "&Paste\tCtrl+V", {}, [editor] { editor->paste(); });
    add(menu, "Toggle co&mment", {"Ctrl+/"}, [editor] { toggle_comment(editor->textCursor()); });
    menu.addSeparator();
    add(menu, "&Find\u2026", QKeySequence::Find, [finder] { finder->open(false); });
    add(menu, "Find &next", {"F3"}, [finder] { finder->find(FindBar::Direction::forward); });
    add(menu, "Find pre&vious", {"Shift+F3"}, [finder] { finder->find(FindBar::Direction::backward); });
    add(menu, "Rep&lace\u2026", {"Ctrl+H"}, [finder] { finder->open(true); });
    add(menu, "&Go to line\u2026", {"Ctrl+G"}, [this, editor] {
        editor->go_to(
            QInputDialog::getInt(this, "Go to line", "Line", editor->current_line(), 1, editor->blockCount()));
    });
    add(menu, "Next pr&oblem", {"F8"}, [this] { source_->go_to_next_problem(); });
}

void MainWindow::add_view_menu() {
    QMenu& menu = *menuBar()->addMenu("&View");
    add(menu, "&SASS", {"Ctrl+1"}, [this] { listing_->show_tab(ListingPane::sass_tab); });
    add(menu, "&PTX", {"Ctrl+2"}, [this] { listing_->show_tab(ListingPane::ptx_tab); });
    add(menu, "&Both", {"Ctrl+3"}, [this] { listing_->show_tab(ListingPane::both_tab); });
    add(menu, "&Differences", {"Ctrl+4"}, [this] { listing_->show_tab(ListingPane::diff_tab); });
    menu.addMenu(chart_->axes_menu());
    menu.addSeparator();
    add(menu, "Zoom &in", {}, [this] { set_zoom(zoom_ + 1); })->setShortcuts({{"Ctrl++"}, {"Ctrl+="}});
    add(menu, "Zoom &out", QKeySequence::ZoomOut, [this] { set_zoom(zoom_ - 1); });
    add(menu, "&Normal size", {"Ctrl+0"}, [this] { set_zoom(0); });
    add_choices<Theme>(
        *menu.addMenu("&Theme"), {{Theme::system, "As the &system"}, {Theme::light, "&Light"}, {Theme::dark, "&Dark"}},
        [this] { return theme_; }, [this](Theme theme) { set_theme(theme); });
    menu.addSeparator();
    docks_.add_to(menu);
    add(menu, "&Reset the layout", {}, [this] { reset_layout(); });
}

void MainWindow::add_code_menu() {
    QMenu& menu = *menuBar()->addMenu("C&ode");
    add(menu, "Go to the register &peak", {"F9"}, [this] { show_view(View::peak); });
    add(menu, "Next &barrier", {"Shift+F9"}, [this] { show_view(View::barrier); });
    add(menu, "Next &local load or store", {"F7"}, [this] { listing_->go_to_next_local_access(); });
    menu.addSeparator();
    add(menu, "Pin &as the baseline", {"Ctrl+B"}, [this] { bench_.comparer.pin(); });
    add(menu, "&Unpin the baseline", {"Ctrl+Shift+B"}, [this] { bench_.comparer.unpin(); });
    add(menu, "Next &difference", {"F6"}, [this] { listing_->go_to_next_difference(); });
    add(menu, "&Time both builds", {}, [this] { bench_.comparer.time_both(); });
}

QAction* MainWindow::add_sweep_menu() {
    QMenu& menu = *menuBar()->addMenu("&Run");
    QAction* sweep = add(menu, "&Sweep", {"F5"}, [this] {
        if (bench_.sweeper.is_running()) return bench_.sweeper.cancel();
        docks_.bring_forward(Dock::chart);
        chart_->start_sweep();
    });
    const auto rename = [this, sweep] {
        const bool is_running = bench_.sweeper.is_running();
        sweep->setText(is_running ? "&Cancel" : "&Sweep");
        sweep->setIconText(is_running ? "\u25A0 Cancel" : "\u25B6 Sweep");
        sweep->setToolTip(is_running ? "Stop, and keep the finished points (F5)"
                                     : "Compile and time each register cap (F5)");
    };
    connect(&bench_.sweeper, &Sweeper::changed, sweep, rename);
    rename();
    menu.addMenu(chart_->options_menu());
    add(menu, "&Apply the verdict", {}, [this] { chart_->verdict().apply(); });
    add(menu, "Copy its compiler &flags", {}, [this] { chart_->verdict().copy_flags(); });
    menu.addSeparator();
    add(menu, "Count each &line", {"F4"}, [this] {
        finish_typing();
        bench_.profiler.count();
        docks_.bring_forward(Dock::findings);
    });
    add(menu, "Add &Nsight Compute's counters to the points", {}, [this] { bench_.profiler.read_hardware_counters(); });
    add(menu, "Launch once and view the &buffers\u2026", {}, [this] { bench_.sweeper.start_snapshot(); });
    menu.addSeparator();
    add(menu, "Take options from compile_commands.&json\u2026", {}, [this] { files_.import_options(); });
    add(menu, "Use another CUDA &toolkit\u2026", {}, [this] { files_.choose_toolkit(); });
    return sweep;
}

void MainWindow::add_help_menu() {
    QMenu& menu = *menuBar()->addMenu("&Help");
    add(menu, "&Compilers and GPUs found", {}, [this] {
        log_->report_machine();
        docks_.bring_forward(Dock::log);
    });
    add(menu, "&About", {}, [this] {
        QMessageBox::about(
            this, "Spillway",
            "Spillway shows what a CUDA kernel's registers cost.\n\nIts source is under the MIT licence. "
            "This program includes Qt Charts, and so is under the GNU GPL, version 3.");
    });
}

}  // namespace spillway::gui
