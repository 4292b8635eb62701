#pragma once

#include <QLabel>
#include <QWidget>

#include "gui/session/workbench.hpp"

namespace spillway::gui {

/// Registers, local memory, shared memory and occupancy, with their change and their distance to the next step.
class GaugeBar : public QWidget {
public:
    explicit GaugeBar(const Workbench& bench);

private:
    class View;

    void refresh();

    const LiveBuild& live_;
    const Comparer& comparer_;
    std::vector<View*> views_;
    QLabel* remarks_;
};

}  // namespace spillway::gui
