#pragma once

#include <QWidget>

#include "gui/session/gpu_queue.hpp"

class QLabel;
class QMenu;

namespace spillway::gui {

/// Shows the running GPU job and those that wait, with a menu that cancels any one of them.
class QueueStatus : public QWidget {
public:
    explicit QueueStatus(GpuQueue& queue);

    /// The window's menus have it too.
    [[nodiscard]] QMenu* cancel_menu() const { return menu_; }

private:
    void refresh();

    GpuQueue& queue_;
    QLabel* text_;
    QMenu* menu_;
};

}  // namespace spillway::gui
