#pragma once

#include <QMainWindow>
#include <map>

#include "gui/common/theme.hpp"
#include "gui/window/file_commands.hpp"
#include "gui/window/file_panes.hpp"
#include "gui/window/queue_status.hpp"

class QLabel;

namespace spillway::gui {

class ProjectBrowser;
class SessionKeeper;
class Sidebar;
class StartPage;

/// Arranges the open files' panes and panels, and keeps their places. Its menus are in main_window_menus.cpp.
class MainWindow : public QMainWindow {
public:
    explicit MainWindow(Setup setup);
    ~MainWindow() override;

    /// Brings back the last session, opens `paths`, and keeps the session from then on. Until this is called, the
    /// window neither reads nor writes the state folder.
    void begin(const std::vector<fs::path>& paths = {});
    bool open(const fs::path& path) { return commands_.open({path}); }
    void show_start_page();
    [[nodiscard]] OpenFiles& files() { return files_; }
    /// The current file's.
    [[nodiscard]] Workbench& bench() const { return files_.current(); }

    [[nodiscard]] Workspaces& workspaces() const { return *workspaces_; }
    /// Null if none is open.
    [[nodiscard]] const ProjectBrowser* project() const;

protected:
    void closeEvent(QCloseEvent* event) override;
    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    /// The current file's.
    [[nodiscard]] FilePanes& panes() const { return *panes_.at(&bench()); }
    void add_panes(Workbench* bench);
    void show_panes();
    /// Shows the start page, the project's page or the workspaces, with the parts of the window that go with it.
    void show_page(QWidget* page);
    void show_workspaces();
    void fit_sidebar();
    void open_project(const fs::path& path);
    void close_project();
    void open_selected_kernel();
    void show_opened_file();
    void show_notice(const QString& message);
    void restore_settings();
    void show_document_state();
    void set_zoom(int steps);
    void set_theme(Theme theme);

    void add_file_menu();
    void fill_export_menu();
    void add_edit_menu();
    void add_view_menu();
    void add_workspace_entries(QMenu& menu);
    void add_panel_entries(QMenu& menu);
    void add_go_menu();
    void add_code_menu();
    void add_run_menu();
    void add_help_menu();
    /// Adds a menu of which each file has its own.
    void add_current(QMenu& menu, const std::function<QMenu*()>& submenu);
    /// Keeps the action enabled just while `applies` holds.
    void enable_while(QAction* action, const std::function<bool()>& applies);

    OpenFiles files_;
    FileCommands commands_{files_, *this};
    QLabel* message_;
    QWidget* notice_;
    Workspaces* workspaces_;
    StartPage* start_page_;
    QStackedWidget* pages_;
    Sidebar* sidebar_;
    QSplitter* beside_;
    QMenu* export_menu_;
    ToolBarActions tool_bar_actions_;
    QueueStatus* queue_status_;
    QLabel* format_;
    std::map<const Workbench*, std::unique_ptr<FilePanes>> panes_;
    std::unique_ptr<SessionKeeper> keeper_;
    struct OpenProject;
    std::unique_ptr<OpenProject> project_;
    std::optional<bool> wants_sidebar_;  // none until the user shows or hides it
    int zoom_ = 0;
    Theme theme_ = Theme::system;
};

}  // namespace spillway::gui
