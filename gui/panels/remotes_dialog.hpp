#pragma once

#include <QDialog>

#include "gui/session/tools.hpp"

class QLabel;
class QLineEdit;
class QListWidget;

namespace spillway::gui {

/// Adds, changes and removes the saved remotes.
class RemotesDialog : public QDialog {
public:
    RemotesDialog(Tools& tools, std::function<void(const Remote&)> use, QWidget* parent);

private:
    void list();
    void show_row(int row);
    [[nodiscard]] Result<Remote> save();
    bool report(const Result<>& outcome);

    Tools& tools_;
    QListWidget* list_;
    QLineEdit* name_;
    QLineEdit* command_;
    QLabel* message_;
};

}  // namespace spillway::gui
