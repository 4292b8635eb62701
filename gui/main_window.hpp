#pragma once

#include <QMainWindow>

#include "gui/docks.hpp"
#include "gui/file_commands.hpp"
#include "gui/theme.hpp"

class QLabel;
class QSplitter;

namespace spillway::gui {

class ChartPanel;
class ListingPane;
class LogPanel;
class OccupancyPanel;
class SourcePane;

/// Arranges the panes and panels, and keeps their places. Its menus are in main_window_menus.cpp.
class MainWindow : public QMainWindow {
public:
    explicit MainWindow(Setup setup);
    ~MainWindow() override;

    bool open(const fs::path& path) { return files_.open(path); }
    void open_first_sample();
    /// Shows the gallery, unless an earlier start has.
    void welcome();
    [[nodiscard]] Workbench& bench() { return bench_; }

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void arrange(QMenu* export_menu);
    void add_docks(QMenu* export_menu);
    void reset_layout();
    void follow_link(const QString& address);
    void show_view(View view);
    void restore_settings();
    void show_document_state();
    void set_zoom(int steps);
    void set_theme(Theme theme);

    /// Gives the actions that the tool bar shares.
    QList<QAction*> add_file_menu(QMenu* export_menu);
    void fill_export_menu(QMenu& menu);
    void add_edit_menu();
    void add_view_menu();
    void add_code_menu();
    QAction* add_sweep_menu();
    void add_help_menu();

    Workbench bench_;
    FileCommands files_{bench_, *this};
    SourcePane* source_ = nullptr;
    ListingPane* listing_ = nullptr;
    ChartPanel* chart_ = nullptr;
    LogPanel* log_ = nullptr;
    OccupancyPanel* occupancy_ = nullptr;
    QSplitter* splitter_ = nullptr;
    QLabel* format_ = nullptr;
    Docks docks_{*this};
    int zoom_ = 0;
    Theme theme_ = Theme::system;
};

}  // namespace spillway::gui
