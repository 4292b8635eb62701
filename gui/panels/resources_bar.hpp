#pragma once

#include <QWidget>

#include "gui/session/workbench.hpp"

class QLabel;

namespace spillway::gui {

class ResourcesBar : public QWidget {
public:
    explicit ResourcesBar(const Workbench& bench);

private:
    void refresh();

    const LiveBuild& live_;
    const Comparer& comparer_;
    std::vector<QLabel*> cells_;
    QLabel* remarks_;
};

}  // namespace spillway::gui
