#pragma once

#include <QWidget>

#include "gui/charts/variables_plot.hpp"
#include "gui/panels/plain_table.hpp"
#include "gui/session/workbench.hpp"

class QLabel;

namespace spillway::gui {

/// Registers and local memory by variable: along the kernel in a chart, and at one instruction in a table.
class VariablesPanel : public QWidget {
public:
    explicit VariablesPanel(Workbench& bench);

private:
    void refresh();
    void refresh_plot();
    void pick(std::size_t row);

    Workbench& bench_;
    QLabel* note_;
    VariablesPlot* plot_;
    PlainTable* table_;
    std::vector<VariableUse> variables_;  // of the table's rows
    std::shared_ptr<const Pressure> plotted_;
    std::optional<LaunchConfig> plotted_launch_;
    JobRunner table_runner_{this};
    JobRunner plot_runner_{this};
};

}  // namespace spillway::gui
