#include <QActionGroup>
#include <QApplication>
#include <QInputDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QPointer>
#include <QStackedWidget>
#include <QToolBar>

#include "engine/base/version.hpp"
#include "gui/common/focus.hpp"
#include "gui/common/menus.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/widgets.hpp"
#include "gui/editor/source_pane.hpp"
#include "gui/editor/text_edits.hpp"
#include "gui/listing/listing_pane.hpp"
#include "gui/panels/attempts_panel.hpp"
#include "gui/panels/chart_panel.hpp"
#include "gui/panels/launch_panel.hpp"
#include "gui/panels/log_panel.hpp"
#include "gui/panels/optimize_dialog.hpp"
#include "gui/panels/plain_table.hpp"
#include "gui/panels/profile_panels.hpp"
#include "gui/panels/space_panel.hpp"
#include "gui/window/command_palette.hpp"
#include "gui/window/keyboard.hpp"
#include "gui/window/main_window.hpp"
#include "gui/window/manual.hpp"
#include "gui/window/sidebar.hpp"

namespace spillway::gui {
namespace {

/// The entries are made each time that the menu opens.
void add_changing_menu(QMenu& parent, const QString& title, const QString& name, const QString& if_empty,
                       const std::function<void(QMenu&)>& fill) {
    QMenu* menu = parent.addMenu(title);
    menu->setObjectName(name);
    QObject::connect(menu, &QMenu::aboutToShow, menu, [=] {
        menu->clear();
        fill(*menu);
        if (menu->isEmpty()) menu->addAction(if_empty)->setEnabled(false);
    });
}

QString literally(QString text) {
    return text.replace("&", "&&");
}

void focus_named(const QWidget& part, const char* name) {
    part.findChild<QWidget*>(name)->setFocus(Qt::ShortcutFocusReason);
}

}  // namespace

void MainWindow::add_current(QMenu& menu, const std::function<QMenu*()>& submenu) {
    QAction* anchor = menu.addAction(QString());
    anchor->setVisible(false);
    connect(&files_, &OpenFiles::current_changed, &menu,
            [&menu, anchor, submenu, shown = QPointer<QAction>()]() mutable {
                if (shown) menu.removeAction(shown);
                shown = menu.insertMenu(anchor, submenu());
            });
}

void MainWindow::enable_while(QAction* action, const std::function<bool()>& applies) {
    connect(&files_, &OpenFiles::changed, action, [action, applies] { action->setEnabled(applies()); });
}

void MainWindow::add_file_menu() {
    QMenu& menu = *menuBar()->addMenu("&File");
    QAction* start = add(menu, "Start pa&ge", {"Alt+Home"}, [this] { show_start_page(); });
    add(menu, "&New", QKeySequence::New, [this] { commands_.start_new(); });
    add(menu, "New from the clip&board", {"Ctrl+Shift+N"}, [this] { commands_.paste_as_new(); });
    QAction* ask = add(menu, "&Open\u2026", QKeySequence::Open, [this] { commands_.ask_and_open(); });

    add(menu, "Open a &folder\u2026", {}, [this] { commands_.ask_and_open_folder(); });
    add_changing_menu(menu, "Open &recent", "recent", "No files yet", [this](QMenu& recent) {
        for (const QString& path : FileCommands::recent_files())
            add(recent, literally(path), {}, [this, path] { open(to_path(path)); });
    });
    QMenu* samples = menu.addMenu("Sa&mples");
    for (const Sample& sample : installed_samples())
        add(*samples, literally(qs(sample.title)), {}, [this, path = sample.source] { open(path); });
    QAction* capture = add(menu, "Capture a &program\u2026", {"Ctrl+Shift+O"}, [this] { commands_.capture(); });
    add(menu, "Store&d captures\u2026", {}, [this] { commands_.show_stored_captures(); });

    menu.addSeparator();
    add(menu, "&Save", QKeySequence::Save, [this] { commands_.save(); });
    add(menu, "Save &as\u2026", {"Ctrl+Shift+S"}, [this] { commands_.save_as(); });
    add(menu, "Save a&ll", {}, [this] { commands_.save_all(); });
    menu.addMenu(export_menu_);
    fill_export_menu();
    menu.addSeparator();
    for (QAction* choice :
         {add(menu, "&Take the other program's changes", {"Ctrl+R"},
              [this] { panes().source().document().take_theirs(); }),
          add(menu, "&Keep my changes", {"Ctrl+Shift+R"}, [this] { panes().source().document().keep_mine(); })})
        enable_while(choice, [this] { return !panes().source().document().conflict().empty(); });
    menu.addSeparator();
    add(menu, "&Close", {"Ctrl+W"}, [this] {
        Document* header = bench().headers.front();
        header != nullptr ? commands_.close_header(bench(), *header) : commands_.close(bench());
    });
    add(menu, "&Quit", {"Ctrl+Q"}, [this] { close(); });
    for (const auto& [action, picture] : {std::pair{start, Icon::home}, {ask, Icon::open}, {capture, Icon::capture}}) {
        action->setIcon(icon(picture));
        tool_bar_actions_.files << action;
    }
}

void MainWindow::fill_export_menu() {
    QMenu& menu = *export_menu_;
    add(menu, "&Chart as PNG, SVG or PDF\u2026", {"Ctrl+E"},
        [this] { commands_.export_chart(panes().chart().axes()); });
    add(menu, "Chart to the clip&board", {"Ctrl+Shift+C"}, [this] { commands_.copy_chart(panes().chart().axes()); });
    add(menu, "&Table as CSV\u2026", {}, [this] { commands_.export_table(); });
    add(menu, "&Results as JSON\u2026", {}, [this] { commands_.export_results(); });
    add(menu, "Results as T&4, for other tuners\u2026", {}, [this] { commands_.export_t4(); });
    add(menu, "Report as a web &page\u2026", {"Ctrl+Shift+E"}, [this] { commands_.export_report(); });
    add(menu, "Copy as &Markdown", {"Ctrl+Shift+M"}, [this] { commands_.copy_markdown(); });
    for (QAction* action : menu.actions()) enable_while(action, [this] { return bench().store.results() != nullptr; });
}

void MainWindow::add_edit_menu() {
    QMenu& menu = *menuBar()->addMenu("&Edit");
    const auto editor = [this]() -> CodeEditor& { return panes().source().editor(); };
    const auto finder = [this]() -> FindBar& { return panes().source().find_bar(); };
    // Whichever text has the focus takes these keys itself, so here they are only shown.
    const auto add_edit = [&](const char* text, const char* slot) {
        add(menu, text, {}, [editor, slot] {
            QWidget* focused = editor().window()->focusWidget();
            const bool is_text =
                focused != nullptr && (focused->inherits("QLineEdit") || focused->inherits("QPlainTextEdit"));
            QMetaObject::invokeMethod(is_text ? focused : &editor(), slot);
        });
    };
    add_edit("&Undo\tCtrl+Z", "undo");
    add_edit("&Redo\tCtrl+Shift+Z", "redo");
    menu.addSeparator();
    add_edit("Cu&t\tCtrl+X", "cut");
    add_edit("&Copy\tCtrl+C", "copy");
    add_edit("&Paste\tCtrl+V", "paste");
    add_edit("Select &all\tCtrl+A", "selectAll");
    add(menu, "Toggle co&mment", {"Ctrl+/"}, [editor] { toggle_comment(editor().textCursor()); });
    add(menu, "C&omplete the name", {"Ctrl+Space"}, [editor] { editor().complete_name(); });
    add(menu, "R&epair pasted text", {}, [this] { panes().source().repair(); });
    menu.addSeparator();
    add(menu, "&Find\u2026", QKeySequence::Find, [finder] { finder().open(false); });
    add(menu, "Find &next", {"F3"}, [finder] { finder().find(FindBar::Direction::forward); });
    add(menu, "Find pre&vious", {"Shift+F3"}, [finder] { finder().find(FindBar::Direction::backward); });
    add(menu, "Rep&lace\u2026", {"Ctrl+H"}, [finder] { finder().open(true); });
    menu.addSeparator();
    const auto launch = [this]() -> LaunchPanel& {
        workspaces_->bring_forward(PanelId::launch);
        return panes().launch();
    };
    QMenu& experiment = *menu.addMenu("E&xperiment");
    add(experiment, "Edit it as a &form", {"Ctrl+L"}, [launch] { launch().go_to(LaunchPanel::form_page); });
    add(experiment, "Edit it as &text", {"Ctrl+Shift+L"}, [launch] { launch().go_to(LaunchPanel::text_page); });
    add(experiment, "Add a &value", {}, [launch] { launch().go_to_new_value(); });
    add(experiment, "&Keep the guesses", {}, [launch] { launch().keep_guesses(); });
}

void MainWindow::add_workspace_entries(QMenu& menu) {
    auto* group = new QActionGroup(this);
    for (const auto& [workspace, text, question, picture] :
         {std::tuple{Workspace::code, "&Code", "What did the compiler make?", Icon::code},
          {Workspace::tune, "&Tune", "What is fastest?", Icon::tune},
          {Workspace::profile, "&Profile", "Where does the time go?", Icon::profile}}) {
        const QString keys = QString("Ctrl+Alt+%1").arg(std::to_underlying(workspace) + 1);
        QAction* action =
            group->addAction(add(menu, text, keys, [this, workspace] { workspaces_->show_workspace(workspace); }));
        action->setCheckable(true);
        action->setIcon(icon(picture));
        action->setToolTip(QString("%1 (%2)").arg(question, keys));
        connect(workspaces_, &Workspaces::workspace_shown, action,
                [this, action, workspace] { action->setChecked(workspaces_->current() == workspace); });
        tool_bar_actions_.workspaces << action;
    }
}

void MainWindow::add_panel_entries(QMenu& menu) {
    for (const PanelEntry& entry : panel_entries())
        add(menu, entry.text, {entry.keys}, [this, id = entry.id] {
            workspaces_->bring_forward(id);
            focus_into(*workspaces_->pages(id).currentWidget());
        })->setObjectName("Show " + entry.title());
    menu.addSeparator();
    add(menu, "Fol&d the focused panel away", {"Ctrl+Shift+W"}, [this] { workspaces_->fold_focused_panel(); });
}

void MainWindow::add_view_menu() {
    QMenu& menu = *menuBar()->addMenu("&View");
    add(menu, "&Find a command\u2026", {"Ctrl+Shift+P"}, [this] { (new CommandPalette(*menuBar(), this))->open(); });
    add_workspace_entries(*menu.addMenu("Wor&kspace"));
    QAction* sidebar = add(menu, "S&how or hide the sidebar", {"Ctrl+\\"}, [this] {
        wants_sidebar_ = sidebar_->isHidden();
        fit_sidebar();
    });
    sidebar->setIcon(icon(Icon::sidebar));
    tool_bar_actions_.files.prepend(sidebar);
    menu.addSeparator();
    const auto add_tab = [&](const char* text, const char* keys, ListingPane::Tab tab) {
        add(menu, text, {keys}, [this, tab] {
            workspaces_->bring_forward(PanelId::listing);
            panes().listing().show_tab(tab);
        });
    };
    add_tab("&SASS", "Ctrl+1", ListingPane::sass_tab);
    add_tab("&PTX", "Ctrl+2", ListingPane::ptx_tab);
    add_tab("&Both", "Ctrl+3", ListingPane::both_tab);
    add_tab("&Differences", "Ctrl+4", ListingPane::diff_tab);
    add_switch(
        menu, "Control bits in th&e SASS", [this] { return panes().listing().sass().shows_control_bits(); },
        [this](bool on) { panes().listing().sass().show_control_bits(on); });
    add_choices<LineFigure>(
        *menu.addMenu("Profile in the &gutter"), line_figures(), [this] { return bench().profiler.figure(); },
        [this](LineFigure figure) { bench().profiler.show_figure(figure); });
    add_changing_menu(menu, "Sort the table b&y", "sorting", "No table is in view", [this](QMenu& sorting) {
        auto* table = qobject_cast<PlainTable*>(focusWidget());
        for (PlainTable* each : findChildren<PlainTable*>())
            if (table == nullptr && each->isVisible()) table = each;
        if (table != nullptr) table->add_sorting(sorting);
    });
    menu.addSeparator();
    add_current(menu, [this] { return panes().chart().axes_menu(); });
    QMenu& zoom = *menu.addMenu("&Zoom the chart");
    add(zoom, "Zoom &in\t+", {}, [this] { panes().chart().findChild<ChartView*>()->zoom(1); });
    add(zoom, "Zoom &out\t-", {}, [this] { panes().chart().findChild<ChartView*>()->zoom(-1); });
    add(zoom, "&Reset zoom\t0", {}, [this] { panes().chart().findChild<ChartView*>()->reset_zoom(); });
    menu.addSeparator();
    add(menu, "Make the code b&igger", {}, [this] { set_zoom(zoom_ + 1); })->setShortcuts({{"Ctrl++"}, {"Ctrl+="}});
    add(menu, "Make the c&ode smaller", QKeySequence::ZoomOut, [this] { set_zoom(zoom_ - 1); });
    add(menu, "Show the code at its &normal size", {"Ctrl+0"}, [this] { set_zoom(0); });
    add_choices<Theme>(
        *menu.addMenu("&Theme"), {{Theme::system, "As the &system"}, {Theme::light, "&Light"}, {Theme::dark, "&Dark"}},
        [this] { return theme_; }, [this](Theme theme) { set_theme(theme); });
    menu.addSeparator();
    add_panel_entries(*menu.addMenu("P&anels"));
    add(menu, "Make the editor &wider", {"Alt+Shift+Right"}, [this] { workspaces_->widen_editor(0.05); });
    add(menu, "Make the editor &less wide", {"Alt+Shift+Left"}, [this] { workspaces_->widen_editor(-0.05); });
    add(menu, "Dis&miss the message\tEsc", {}, [this] { notice_->hide(); });
    add(menu, "&Reset the layout", {}, [this] { workspaces_->arrange({workspaces_->current()}); });
}

void MainWindow::add_go_menu() {
    QMenu& menu = *menuBar()->addMenu("&Go");
    const auto add_step = [&](const char* text, const QList<QKeySequence>& keys, int places) {
        QAction* action = add(menu, text, {}, [this, places] { files_.step(places); });
        action->setShortcuts(keys);
        enable_while(action, [this] { return files_.count() > 1; });
    };
    add_step("Next &file", {{"Ctrl+Tab"}, {"Ctrl+PgDown"}}, 1);
    add_step("Previous f&ile", {{"Ctrl+Shift+Tab"}, {"Ctrl+PgUp"}}, -1);
    add_changing_menu(menu, "&Open files", "open files", {}, [this](QMenu& list) {
        for (int index = 0; index < files_.count(); ++index)
            add(list, literally(printable(files_.title_of(files_.at(index)))), {},
                [this, index] { files_.show(files_.at(index)); });
    });
    menu.addSeparator();
    const auto step_focus = [this](int direction) {
        QList<QWidget*> parts = QList<QWidget*>{&panes().tool_bar(), &panes().source()} + workspaces_->front_panels();
        if (sidebar_->isVisible()) parts << sidebar_;
        focus_next_of(
            pages_->currentWidget() == workspaces_ ? parts : QList<QWidget*>{sidebar_, pages_->currentWidget()},
            direction);
    };
    add(menu, "&Next pane", {"F2"}, [step_focus] { step_focus(1); });
    add(menu, "&Previous pane", {"Shift+F2"}, [step_focus] { step_focus(-1); });
    add(menu, "The &editor", {"Alt+1"}, [this] {
        activateWindow();
        show_workspaces();
        panes().source().editor().setFocus();
    });
    add(menu, "The in&cluded file", {"F12"}, [this] {
        if (const auto opened = panes().source().go_to_include(); !opened) show_notice(qs(opened.error().message));
    });
    menu.addSeparator();
    add(menu, "Go to &line\u2026", {"Ctrl+G"}, [this] {
        CodeEditor& editor = panes().source().editor();
        editor.go_to(QInputDialog::getInt(this, "Go to line", "Line", editor.current_line(), 1, editor.blockCount()));
    });
    add(menu, "Next p&roblem", {"F8"}, [this] { panes().source().go_to_next_problem(); });
    add(menu, "Next poin&t", {"Alt+Right"}, [this] { panes().chart().findChild<ChartView*>()->step(1); });
    add(menu, "Pre&vious point", {"Alt+Left"}, [this] { panes().chart().findChild<ChartView*>()->step(-1); });
}

void MainWindow::add_code_menu() {
    QMenu& menu = *menuBar()->addMenu("C&ode");
    QMenu& choose = *menu.addMenu("C&hoose");
    for (const auto& [text, name] : {std::pair{"The &kernel\tAlt+K", "kernel"},
                                     {"The &variant", "variant"},
                                     {"The &architecture", "architecture"},
                                     {"The register &cap\tAlt+C", "cap"}})
        add(choose, text, {}, [this, name] { focus_named(panes().tool_bar(), name); });
    add(choose, "The &template's arguments\u2026", {"Ctrl+T"}, [this] { panes().tool_bar().ask_for_arguments(); });
    menu.addSeparator();
    add(menu, "Go to the register &peak", {"F9"}, [this] { panes().show_view(View::peak); });
    add(menu, "Next &barrier", {"Shift+F9"}, [this] { panes().show_view(View::barrier); });
    add(menu, "Next &local load or store", {"F7"}, [this] {
        workspaces_->bring_forward(PanelId::listing);
        panes().listing().go_to_next_local_access();
    });
    add(menu, "Follow a &register", {}, [this] {
        workspaces_->bring_forward(PanelId::registers);
        focus_named(*workspaces_->pages(PanelId::registers).currentWidget(), "register");
    });
    menu.addSeparator();
    add(menu, "P&in this build", {"Ctrl+B"}, [this] { bench().comparer.pin(); });
    add(menu, "&Unpin the build", {"Ctrl+Shift+B"}, [this] { bench().comparer.unpin(); });
    QMenu& compare = *menu.addMenu("&Compare");
    add_choices<Code>(
        compare, {{Code::sass, "The &SASS"}, {Code::ptx, "The &PTX"}}, [this] { return bench().comparer.code(); },
        [this](Code code) { panes().show_view(code == Code::sass ? View::sass_diff : View::ptx_diff); });
    compare.addSeparator();
    add_switch(
        compare, "&Differences only", [this] { return panes().listing().comparison().is_folded(); },
        [this](bool on) { panes().listing().comparison().set_folded(on); });
    add(menu, "Next &difference", {"F6"}, [this] {
        workspaces_->bring_forward(PanelId::listing);
        panes().listing().go_to_next_difference();
    });
    add(menu, "&Time both builds", {}, [this] { bench().comparer.time_both(); });
}

void MainWindow::add_run_menu() {
    QMenu& menu = *menuBar()->addMenu("&Run");
    QAction* optimize = add(menu, "Optimi&ze", {"Ctrl+Shift+F5"}, [this] {
        finish_typing();
        make_optimize_dialog(bench(), this)->open();
    });
    optimize->setIcon(icon(Icon::run));
    optimize->setToolTip("Find a checked patch that makes the kernel faster (Ctrl+Shift+F5)");
    enable_while(optimize, [this] { return !bench().optimizer.is_running(); });
    tool_bar_actions_.optimize = optimize;
    QAction* sweep = add(menu, "&Sweep", {"F5"}, [this] {
        if (bench().jobs.is_busy()) return bench().jobs.cancel();
        notice_->hide();
        panes().start_sweep();
    });
    tool_bar_actions_.sweep = sweep;
    connect(&files_, &OpenFiles::changed, sweep, [this, sweep] {
        const bool is_busy = bench().jobs.is_busy();
        sweep->setText(is_busy ? "&Cancel" : "&Sweep");
        sweep->setIcon(icon(is_busy ? Icon::stop : Icon::measure));
        sweep->setToolTip(is_busy ? "Cancel this file's GPU jobs, and keep the finished points (F5)"
                                  : "Compile and time each register cap (F5)");
    });
    enable_while(add(menu, "&Resume the sweep", {"Shift+F5"}, [this] { bench().sweeper.resume(); }),
                 [this] { return bench().sweeper.can_resume(); });
    menu.addMenu(queue_status_->cancel_menu());
    add(menu, "Choose &what to sweep", {"Ctrl+F5"}, [this] {
        workspaces_->show_workspace(Workspace::tune);
        workspaces_->bring_forward(PanelId::space);
        focus_named(panes().space(), "caps");
    });
    add_current(menu, [this] { return panes().space().options_menu(); });
    add_current(menu, [this] { return panes().gpu_menu(); });
    add(menu, "&Apply the verdict", {"Ctrl+Shift+A"}, [this] { panes().chart().verdict().apply(); });
    add(menu, "Copy its compiler &flags", {}, [this] { panes().chart().verdict().copy_flags(); });
    menu.addSeparator();
    add(menu, "&Measure this build", {"Ctrl+M"}, [this] {
        finish_typing();
        bench().attempts.measure();
        workspaces_->bring_forward(PanelId::attempts);
    });
    QMenu& attempts = *menu.addMenu("Att&empts");
    add_switch(
        attempts, "&Measure after every edit", [this] { return bench().attempts.measures_edits(); },
        [this](bool on) { bench().attempts.set_measures_edits(on); });
    add(attempts, "&Compare the picked attempt with now", {}, [this] { panes().attempts().compare_with_picked(); });
    add(attempts, "&Go back to the picked attempt", {}, [this] { panes().attempts().go_back(); });
    menu.addSeparator();
    add(menu, "&Profile this build", {"F4"}, [this] {
        finish_typing();
        bench().profiler.profile();
        workspaces_->bring_forward(PanelId::lines);
    });
    add(menu, "Profi&le all the points", {"Shift+F4"}, [this] { bench().profiler.profile_points(); });
    add(menu, "Add &Nsight Compute's counters to the points", {},
        [this] { bench().profiler.read_hardware_counters(); });
    add(menu, "Launch once and view the &buffers\u2026", {}, [this] {
        finish_typing();
        bench().buffers.start();
    });
    menu.addSeparator();
    add(menu, "Take options from compile_commands.&json\u2026", {}, [this] { commands_.import_options(); });
    add(menu, "Use another CUDA &toolkit\u2026", {}, [this] { commands_.choose_toolkit(); });
}

void MainWindow::add_help_menu() {
    QMenu& menu = *menuBar()->addMenu("&Help");
    add(menu, "&Manual", {"Shift+F1"}, [this] { show_manual(*this, "docs/tour.md"); });
    add(menu, "The window and its &keys", {}, [this] { show_manual(*this, "docs/window.md"); });
    add(menu, "&Explain this", {"F1"}, explain_focus);
    add(menu, "&Compilers and GPUs found", {}, [this] {
        panes().log().report_machine();
        workspaces_->bring_forward(PanelId::log);
    });
    add(menu, "&About", {}, [this] {
        QMessageBox::about(this, "Spillway",
                           "Spillway " + qs(version()) +
                               " measures CUDA kernels and makes them faster.\n\nIts source is under the MIT licence. "
                               "This program includes Qt Charts, and so is under the GNU GPL, version 3.");
    });
}

}  // namespace spillway::gui
