#pragma once

#include <QAbstractButton>

#include "gui/session/workbench.hpp"

class QWidget;

namespace spillway::gui {

[[nodiscard]] QAbstractButton* profile_button(Workbench& bench, const QString& text = "Profile");

/// The ranked findings. A click goes to one's line.
[[nodiscard]] QWidget* make_findings_panel(Workbench& bench);

/// Time, stall reasons and counts for each source line.
[[nodiscard]] QWidget* make_lines_panel(Workbench& bench);
[[nodiscard]] QWidget* make_stalls_panel(Workbench& bench);
/// What accounts for the difference in time between the pinned build and the shown one.
[[nodiscard]] QWidget* make_difference_panel(Workbench& bench);

/// What the gutter can show, each with its name.
[[nodiscard]] std::vector<std::pair<LineFigure, QString>> line_figures();

}  // namespace spillway::gui
