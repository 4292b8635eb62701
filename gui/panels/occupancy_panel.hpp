#pragma once

#include <QWidget>

#include "gui/charts/chart_view.hpp"
#include "gui/session/lesson_link.hpp"
#include "gui/session/workbench.hpp"

class QCheckBox;
class QComboBox;
class QLabel;
class QSpinBox;

namespace spillway::gui {

/// The occupancy calculator. It follows the shown build until one of its numbers is changed.
class OccupancyPanel : public QWidget {
public:
    explicit OccupancyPanel(const LiveBuild& live);

    /// None goes back to following the build.
    void calculate(std::optional<Calculation> calculation);

private:
    void refresh();
    void take_numbers();

    const LiveBuild& live_;
    std::optional<Calculation> own_;
    Calculation shown_{90, {256, 32}};
    QComboBox* capability_;
    QSpinBox* registers_;
    QSpinBox* threads_;
    QSpinBox* shared_;
    QCheckBox* follows_;
    QLabel* answer_;
    ChartView* curves_;
};

}  // namespace spillway::gui
