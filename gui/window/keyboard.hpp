#pragma once

#include <QList>

class QWidget;

/// What lets the keyboard do the mouse's work.
namespace spillway::gui {

/// Shows what hovering would: for the cursor's line, the current row, the selected point or else the focused widget.
void explain_focus();

}  // namespace spillway::gui
