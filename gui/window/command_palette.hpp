#pragma once

#include <QDialog>
#include <QMenuBar>
#include <QPointer>
#include <QTreeWidget>

#include "gui/common/widgets.hpp"

namespace spillway::gui {

/// Finds any entry of the menus by a few letters of its words, and runs it.
class CommandPalette : public QDialog {
public:
    CommandPalette(const QMenuBar& menus, QWidget* parent);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Command {
        QString path;  // "Run: Sweep options: Thorough"
        QString keys;
        QPointer<QAction> action;
    };

    void collect(QMenu& menu, const QString& path);
    void filter();
    void run_current();

    std::vector<Command> commands_;
    QLineEdit* search_;
    QTreeWidget* list_;
};

}  // namespace spillway::gui
