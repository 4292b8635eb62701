#pragma once

#include "gui/session/workbench.hpp"

namespace spillway::gui {

/// The kernel's resource usage for each architecture and toolkit. `compared` is called once two cells are compared.
[[nodiscard]] QWidget* make_matrix_panel(Workbench& bench, const std::function<void()>& compared);

}  // namespace spillway::gui
