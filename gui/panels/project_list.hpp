#pragma once

#include <QWidget>

#include "gui/session/project_browser.hpp"

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;

namespace spillway::gui {

/// A project's kernels, with a filter, for the sidebar.
class ProjectList : public QWidget {
    Q_OBJECT
public:
    explicit ProjectList(ProjectBrowser& browser);

signals:
    void kernel_clicked();
    /// By a double click or Enter.
    void kernel_activated();

private:
    void arrange();
    void show_summary();
    void show_architectures();

    ProjectBrowser& browser_;
    QLineEdit* words_;
    QComboBox* arch_;
    QCheckBox* grouped_;
    QLabel* summary_;
};

}  // namespace spillway::gui
