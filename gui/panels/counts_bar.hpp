#pragma once

#include <QWidget>

#include "gui/model/live_build.hpp"

class QLabel;

namespace spillway::gui {

class CountsBar : public QWidget {
public:
    explicit CountsBar(const LiveBuild& live);

private:
    void refresh();

    const LiveBuild& live_;
    std::vector<QLabel*> cells_;
    QLabel* remarks_;
};

}  // namespace spillway::gui
