#pragma once

#include <QPlainTextEdit>

#include "gui/session/latest_job.hpp"
#include "gui/session/workbench.hpp"

namespace spillway::gui {

/// What each sweep had to say, and what its kernel printed.
class LogPanel : public QPlainTextEdit {
public:
    explicit LogPanel(Workbench& bench);

    void report_machine();

private:
    void report_sweep();

    Workbench& bench_;
    LatestJob reporting_;
};

}  // namespace spillway::gui
