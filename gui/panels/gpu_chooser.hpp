#pragma once

#include "gui/session/workbench.hpp"

class QComboBox;
class QMenu;
class QWidget;

namespace spillway::gui {

/// Lists this machine's GPUs and the saved remotes. A remote is connected to only when it is chosen.
[[nodiscard]] QComboBox* gpu_chooser(Workbench& bench);

/// The same choices, as a menu.
[[nodiscard]] QMenu* gpu_menu(Workbench& bench, QWidget* parent);

}  // namespace spillway::gui
