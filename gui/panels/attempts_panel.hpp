#pragma once

#include "gui/panels/table_panel.hpp"

namespace spillway::gui {

/// The measured edits. Picking one shows its build, and a second pick compares the two.
class AttemptsPanel : public TablePanel {
    Q_OBJECT

public:
    explicit AttemptsPanel(Workbench& bench);

    /// These two are for the picked attempt.
    void compare_with_picked();
    void go_back();

signals:
    void compared();
    void failed(const QString& message);

private:
    [[nodiscard]] std::optional<std::size_t> picked_attempt() const;
    [[nodiscard]] std::size_t attempt_in(std::size_t row) const { return history_.all().size() - 1 - row; }

    Workbench& bench_;
    AttemptHistory& history_;
};

}  // namespace spillway::gui
