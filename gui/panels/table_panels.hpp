#pragma once

#include "gui/session/workbench.hpp"

class QWidget;

namespace spillway::gui {

// The panels that are little more than a table.

[[nodiscard]] QWidget* make_points_panel(Workbench& bench);
[[nodiscard]] QWidget* make_parameters_panel(Workbench& bench);
[[nodiscard]] QWidget* make_variants_panel(Workbench& bench);
[[nodiscard]] QWidget* make_spills_panel(Workbench& bench);

/// Each loop of the shown SASS.
[[nodiscard]] QWidget* make_loops_panel(Workbench& bench);

}  // namespace spillway::gui
