#pragma once

#include <QScrollArea>

#include "gui/common/widgets.hpp"
#include "gui/session/workbench.hpp"

namespace spillway::gui {

/// What the next sweep tries.
class SpacePanel : public QScrollArea {
    Q_OBJECT

public:
    explicit SpacePanel(Workbench& bench);

    /// The window's menus have it too.
    [[nodiscard]] QMenu* options_menu() const { return options_; }

signals:
    void sweep_wanted();

private:
    void connect_boxes();
    void fill_options();

    Workbench& bench_;
    QLineEdit* caps_;
    QLineEdit* blocks_;
    QLineEdit* vary_;
    QLineEdit* where_;
    QLineEdit* budget_;
    QMenu* options_;
};

}  // namespace spillway::gui
