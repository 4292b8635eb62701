#pragma once

#include <QList>
#include <QObject>
#include <vector>

#include "gui/panels/build_bar.hpp"
#include "gui/session/workbench.hpp"
#include "gui/window/workspaces.hpp"

class QAction;
class QMainWindow;

namespace spillway::gui {

class ChartPanel;
class AttemptsPanel;
class SpacePanel;
class LaunchPanel;
class ListingPane;
class LogPanel;
class OccupancyPanel;
class SourcePane;
class SourcePanes;

/// What the window shares among its files.
struct Surroundings {
    QMainWindow& window;
    Workspaces& workspaces;
    QMenu* export_menu = nullptr;
    ToolBarActions actions;
};

/// All the widgets of one open file. Each is a page in its place in the window, so a change of tabs loses nothing.
class FilePanes : public QObject {
    Q_OBJECT
public:
    FilePanes(Workbench& bench, Surroundings around);
    ~FilePanes() override;

    /// Brings them all in front of the other files'.
    void show();
    void show_view(View view);
    void start_sweep();
    void set_code_font(const QFont& font);

    [[nodiscard]] SourcePanes& sources() const { return *sources_; }
    /// The one in front.
    [[nodiscard]] SourcePane& source() const;
    [[nodiscard]] ListingPane& listing() const { return *listing_; }
    [[nodiscard]] ChartPanel& chart() const { return *chart_; }
    [[nodiscard]] LaunchPanel& launch() const { return *launch_; }
    [[nodiscard]] LogPanel& log() const { return *log_; }
    [[nodiscard]] SpacePanel& space() const { return *space_; }
    [[nodiscard]] AttemptsPanel& attempts() const { return *attempts_; }
    [[nodiscard]] BuildBar& tool_bar() const { return *tool_bar_; }
    [[nodiscard]] QMenu* gpu_menu() const { return gpus_; }

signals:
    void failed(const QString& message);
    void optimization_report_wanted();

private:
    void add_panels();
    /// That of the sweep, and in its place that of an optimization.
    [[nodiscard]] QWidget* make_charts();
    void add_page(QStackedWidget& place, QWidget* page);
    void follow_link(const QString& address);

    Workbench& bench_;
    Surroundings around_;
    BuildBar* tool_bar_;
    QMenu* gpus_;
    SourcePanes* sources_;
    ListingPane* listing_;
    ChartPanel* chart_ = nullptr;
    LaunchPanel* launch_ = nullptr;
    LogPanel* log_ = nullptr;
    SpacePanel* space_ = nullptr;
    AttemptsPanel* attempts_ = nullptr;
    OccupancyPanel* occupancy_ = nullptr;
    std::vector<QWidget*> pages_;
};

}  // namespace spillway::gui
