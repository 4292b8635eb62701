#pragma once

#include <QTabBar>

#include "gui/window/file_commands.hpp"

namespace spillway::gui {

/// A tab for each open file, marked while it is unsaved, is being swept, or waits for an answer.
class FileTabs : public QTabBar {
public:
    FileTabs(OpenFiles& files, FileCommands& commands);

protected:
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    void refresh();

    OpenFiles& files_;
    bool is_refreshing_ = false;
};

}  // namespace spillway::gui
