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
    void show_markdown();

    const Workbench& bench_;
    std::shared_ptr<const Results> results_;
    QString markdown_;
};

}  // namespace spillway::gui
