#pragma once

#include "gui/session/workbench.hpp"

class QWidget;

namespace spillway::gui {

/// The ranked findings. A click goes to one's line.
[[nodiscard]] QWidget* make_findings_panel(Workbench& bench);

/// What the counting launch found for each source line.
[[nodiscard]] QWidget* make_lines_panel(Workbench& bench);

/// What the gutter can show, each with its name.
[[nodiscard]] std::vector<std::pair<LineFigure, QString>> line_figures();

}  // namespace spillway::gui
