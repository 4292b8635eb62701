#pragma once

#include "gui/charts/chart_view.hpp"
#include "gui/model/workbench.hpp"

class QComboBox;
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
    [[nodiscard]] Axes axes() const;

private:
    void refresh();
    void show_summary();

    Workbench& bench_;
    QLineEdit* caps_;
    QLineEdit* vary_;
    QComboBox* y_;
    QComboBox* x_;
    QProgressBar* progress_;
    QLabel* summary_;
    QLabel* warning_;
    ChartView* view_;
};

}  // namespace spillway::gui
