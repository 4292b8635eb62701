#pragma once

class QWidget;

namespace spillway::gui {

/// Opens a window on the manual that came with the program.
void show_manual(QWidget& parent, const char* page);

}  // namespace spillway::gui
