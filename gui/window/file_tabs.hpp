#pragma once

#include <QTabBar>

#include "gui/window/file_commands.hpp"

namespace spillway::gui {

/// A tab for each open file, followed by one for each of its open headers. It is marked while it is unsaved, is being
/// swept, or waits for an answer.
class FileTabs : public QTabBar {
public:
    FileTabs(OpenFiles& files, FileCommands& commands);

protected:
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    struct Tab {
        Workbench* bench = nullptr;
        Document* header = nullptr;  // null for the source
        bool operator==(const Tab&) const = default;
    };

    void refresh();
    void label(int index);
    void follow_move(int from, int to);

    OpenFiles& files_;
    std::vector<Tab> tabs_;
    bool is_dragging_ = false;
    bool is_refreshing_ = false;
};

}  // namespace spillway::gui
