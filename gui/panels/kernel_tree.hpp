#pragma once

#include <QTreeView>

#include "gui/session/project_browser.hpp"

namespace spillway::gui {

/// A project's kernels, under their templates. Cells are made as they come into view. A group's row has the figures of
/// its first kernel.
class KernelTree : public QTreeView {
public:
    explicit KernelTree(ProjectBrowser& browser);

protected:
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    class Model;

    void show_rows();
    void fit_names();

    ProjectBrowser& browser_;
    Model* model_;
};

}  // namespace spillway::gui
