#pragma once

class QWidget;

namespace spillway::gui {

/// Has the whole application drawn flat, in the colours of its palette.
void apply_style();

/// Fills a tool button with the accent colour, as the one main action in its place.
void mark_as_primary(QWidget& button);

}  // namespace spillway::gui
