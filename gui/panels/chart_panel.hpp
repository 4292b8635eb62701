#pragma once

#include <QWidget>

#include "gui/charts/chart_view.hpp"
#include "gui/charts/sweep_chart.hpp"
#include "gui/panels/verdict_bar.hpp"
#include "gui/session/latest_job.hpp"
#include "gui/session/workbench.hpp"

class QLabel;
class QAbstractButton;
class QMenu;
class QProgressBar;

namespace spillway::gui {

/// The verdict and the chart.
class ChartPanel : public QWidget {
public:
    ChartPanel(Workbench& bench, QMenu* export_menu);

    void start_sweep();
    /// The overlaid runs go with the user from file to file.
    void take_overlays_of(const ChartPanel& other);
    [[nodiscard]] const Axes& axes() const { return axes_; }
    [[nodiscard]] VerdictBar& verdict() const { return *verdict_; }
    /// The window's menus have it too.
    [[nodiscard]] QMenu* axes_menu() const { return view_menu_; }

private:
    void fill_menus();
    void refresh();
    void show_progress();
    void measure_roofs();
    void add_overlay_entries();
    void add_parameter_menus();
    void overlay_files();

    Workbench& bench_;
    Axes axes_;
    QMenu* view_menu_;
    QProgressBar* progress_;
    QLabel* connection_;
    QLabel* waiting_;
    QWidget* resume_;
    VerdictBar* verdict_;
    ChartView* view_;
    QAbstractButton* sweep_;
    QWidget* tools_ = nullptr;
    LatestJob charting_{this};
};

}  // namespace spillway::gui
