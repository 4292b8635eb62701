#pragma once

#include "gui/session/workbench.hpp"

class QDialog;

namespace spillway::gui {

/// Asks what to run, says that it will run more than once, and starts the optimizer. It deletes itself when it closes.
[[nodiscard]] QDialog* make_optimize_dialog(Workbench& bench, QWidget* parent);

}  // namespace spillway::gui
