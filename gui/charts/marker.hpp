#pragma once

#include "gui/charts/chart_data.hpp"
#include "gui/common/theme.hpp"

class QPainter;

namespace spillway::gui {

struct ChartStyle {
    Colours colours;
    QFont font;  // sized in pixels, so that screen, PNG, SVG and PDF agree
};

[[nodiscard]] ChartStyle chart_style(bool dark, int pixel_size);

[[nodiscard]] double marker_radius(const Mark& mark);

/// Shape tells the series; a hollow one spills, a cross had the wrong output, a ring is around the best, and a small
/// one has shared memory padding.
void draw_marker(QPainter& painter, QPointF at, const Mark& mark, const Colours& colours);

/// The number of marks that coincide, on a rounded patch that sets it apart from the numbers of labels.
[[nodiscard]] QSizeF count_size(std::size_t count, const ChartStyle& style);
void draw_count(QPainter& painter, const QRectF& box, std::size_t count, const ChartStyle& style);

}  // namespace spillway::gui
