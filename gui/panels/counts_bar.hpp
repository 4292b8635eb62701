#pragma once

#include <QWidget>

#include "gui/model/workbench.hpp"

class QLabel;

namespace spillway::gui {

class CountsBar : public QWidget {
public:
    explicit CountsBar(const Workbench& bench);

private:
    void refresh();

    const LiveBuild& live_;
    const Comparer& comparer_;
    std::vector<QLabel*> cells_;
    QLabel* remarks_;
};

}  // namespace spillway::gui
