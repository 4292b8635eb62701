#pragma once

#include <QTextBrowser>

#include "gui/session/workbench.hpp"

namespace spillway::gui {

/// The lesson of the sample that is open. Its links set up what it talks about.
class LessonPanel : public QTextBrowser {
public:
    explicit LessonPanel(const Workbench& bench);

private:
    void refresh();

    const Workbench& bench_;
};

}  // namespace spillway::gui
