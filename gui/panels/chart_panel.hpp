#pragma once

#include <QWidget>

#include "gui/charts/chart_view.hpp"
#include "gui/charts/sweep_chart.hpp"
#include "gui/panels/verdict_bar.hpp"
#include "gui/session/workbench.hpp"

class QLabel;
class QLineEdit;
class QMenu;
class QProgressBar;

namespace spillway::gui {

/// What to sweep, the chart, and the sentence that sums it up.
class ChartPanel : public QWidget {
public:
    ChartPanel(Workbench& bench, QMenu* export_menu);

    void start_sweep();
    /// The overlaid runs go with the user from file to file.
    void take_overlays_of(const ChartPanel& other);
    [[nodiscard]] const Axes& axes() const { return axes_; }
    [[nodiscard]] VerdictBar& verdict() const { return *verdict_; }
    /// The window's menus have these too.
    [[nodiscard]] QMenu* options_menu() const { return options_; }
    [[nodiscard]] QMenu* axes_menu() const { return view_menu_; }

private:
    void add_boxes();
    void fill_menus();
    void refresh();
    void measure_roofs();
    void add_overlay_entries();
    void add_parameter_menus();
    void overlay_files();

    Workbench& bench_;
    Axes axes_;
    QLineEdit* caps_;
    QLineEdit* blocks_;
    QLineEdit* vary_;
    QLineEdit* where_;
    QLineEdit* budget_;
    QMenu* options_;
    QMenu* view_menu_;
    QProgressBar* progress_;
    QLabel* connection_;
    QWidget* resume_;
    VerdictBar* verdict_;
    ChartView* view_;
};

}  // namespace spillway::gui
