#pragma once

#include <QList>

class QWidget;

namespace spillway::gui {

/// Gives the focus to the widget in `part` that had it last, or else to its main view, or else to its first.
void focus_into(QWidget& part);

/// Moves the focus to the next of the parts that are in view, or to the one before, going round at the ends.
void focus_next_of(const QList<QWidget*>& parts, int direction);

}  // namespace spillway::gui
