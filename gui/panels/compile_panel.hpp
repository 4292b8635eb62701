#pragma once

#include <QWidget>

#include "gui/session/workbench.hpp"

namespace spillway::gui {

/// The experiment file's compile options, as a form.
[[nodiscard]] QWidget* make_compile_panel(Workbench& bench);

}  // namespace spillway::gui
