#pragma once

#include <QAbstractButton>

#include "gui/editor/source_panes.hpp"
#include "gui/session/workbench.hpp"

namespace spillway::gui {

/// The shown build's SASS with each instruction's time, linked to the editor.
[[nodiscard]] QWidget* make_sampled_listing(Workbench& bench, SourcePanes& sources, QAbstractButton* profile);

}  // namespace spillway::gui
