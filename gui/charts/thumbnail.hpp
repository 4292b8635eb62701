#pragma once

#include <QRectF>

#include "gui/charts/chart_data.hpp"

class QPainter;

namespace spillway::gui {

/// Draws a panel's lines and marks very small, with no text.
void draw_thumbnail(QPainter& painter, const QRectF& box, const Panel& panel);

}  // namespace spillway::gui
