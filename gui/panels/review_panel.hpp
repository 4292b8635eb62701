#pragma once

#include <QWidget>

#include "gui/session/workbench.hpp"

class QLabel;
class QPlainTextEdit;
class QTreeWidget;

namespace spillway::gui {

/// The patch's edits, each with a tick box, above the patch that the ticked ones make.
class ReviewPanel : public QWidget {
public:
    explicit ReviewPanel(Workbench& bench);

private:
    void list_edits();
    void show_patch();
    void refresh();

    Workbench& bench_;
    QTreeWidget* edits_;
    QLabel* about_;
    QPlainTextEdit* patch_;
    const Optimization* listed_ = nullptr;
};

}  // namespace spillway::gui
