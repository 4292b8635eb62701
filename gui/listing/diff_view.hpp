#pragma once

#include <QTableView>

#include "gui/editor/highlighting.hpp"
#include "gui/session/comparer.hpp"

namespace spillway::gui {

/// The pinned build's instructions beside the shown build's.
class DiffView : public QTableView {
    Q_OBJECT

public:
    DiffView();

    /// With `folded`, only the rows that matter are shown, with a few around each.
    void show_alignment(std::shared_ptr<const Alignment> alignment, Language language, bool folded);
    void go_to_next_difference();

signals:
    /// An instruction of the shown build.
    void picked(const spillway::Link& link);

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void changeEvent(QEvent* event) override;

private:
    class Model;
    class Delegate;

    void fit_columns();

    Model* model_;
};

}  // namespace spillway::gui
