#pragma once

#include <QWidget>

#include "gui/listing/diff_view.hpp"
#include "gui/session/workbench.hpp"

class QAbstractButton;
class QCheckBox;
class QComboBox;
class QLabel;

namespace spillway::gui {

/// How the shown build differs from the pinned build: resources, time, instruction mix and listing.
class ComparePage : public QWidget {
public:
    explicit ComparePage(Workbench& bench);

    [[nodiscard]] DiffView& view() const { return *view_; }
    /// Whether it shows the differences only.
    [[nodiscard]] bool is_folded() const;
    void set_folded(bool is_folded);

private:
    void refresh();

    Workbench& bench_;
    QComboBox* code_;
    QCheckBox* folded_;
    QAbstractButton* time_;
    QWidget* controls_;
    QLabel* sides_;
    QLabel* changes_;
    DiffView* view_;
};

}  // namespace spillway::gui
