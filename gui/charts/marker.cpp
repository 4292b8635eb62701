#include "gui/charts/marker.hpp"

#include <QApplication>
#include <QPainter>
#include <cmath>
#include <numbers>

namespace spillway::gui {
namespace {

constexpr double radius = 4.5;

void draw_shape(QPainter& painter, QPointF at, std::size_t series, double size) {
    constexpr std::array<std::pair<int, double>, 5> shapes{
        {{0, 0}, {4, 0.125}, {3, 0}, {4, 0}, {3, 0.5}}};  // corners, turn
    const auto [corners, turn] = shapes[series % shapes.size()];
    if (corners == 0) return painter.drawEllipse(at, size, size);
    QPolygonF polygon;
    for (int i = 0; i < corners; ++i) {
        const double angle = 2 * std::numbers::pi * (turn + (static_cast<double>(i) / corners));
        polygon << at + (1.25 * size * QPointF(std::sin(angle), -std::cos(angle)));
    }
    painter.drawPolygon(polygon);
}

QFont count_font(const ChartStyle& style) {
    QFont font = style.font;
    font.setPixelSize(font.pixelSize() - 2);
    return font;
}

}  // namespace

ChartStyle chart_style(bool dark, int pixel_size) {
    QFont font = QApplication::font();
    font.setPixelSize(pixel_size);
    font.setHintingPreference(QFont::PreferNoHinting);
    return {colours_for(dark), font};
}

double marker_radius(const Mark& mark) {
    return mark.is_best || mark.is_as_written ? radius + 5 : radius + 1;
}

void draw_marker(QPainter& painter, QPointF at, const Mark& mark, const Colours& colours) {
    const QColor colour = mark.is_wrong ? colours.error : colours.series(mark.series);
    painter.setPen(QPen(colour, mark.is_wrong ? 2 : 1.5));
    painter.setBrush(mark.spills ? colours.background : colour);
    if (mark.is_wrong) {
        for (const double slope : {-1, 1})
            painter.drawLine(at - QPointF(radius, slope * radius), at + QPointF(radius, slope * radius));
    } else {
        draw_shape(painter, at, mark.series, mark.is_padded ? radius / 2 : radius);
    }
    painter.setPen(QPen(colours.text, mark.is_best ? 1.5 : 1));
    painter.setBrush(Qt::NoBrush);
    const double size = marker_radius(mark) - 1;
    if (mark.is_best) painter.drawEllipse(at, size, size);
    const double half = mark.is_best ? size + 1 : size - 1;
    if (mark.is_as_written) painter.drawRect(QRectF(at.x() - half, at.y() - half, 2 * half, 2 * half));
}

QSizeF count_size(std::size_t count, const ChartStyle& style) {
    return {QFontMetricsF(count_font(style)).horizontalAdvance(QString::number(count)) + 6,
            style.font.pixelSize() - 1.0};
}

void draw_count(QPainter& painter, const QRectF& box, std::size_t count, const ChartStyle& style) {
    painter.setPen(Qt::NoPen);
    painter.setBrush(style.colours.is_dark ? style.colours.grid.lighter(145) : style.colours.grid.darker(112));
    painter.drawRoundedRect(box, box.height() / 2, box.height() / 2);
    painter.setPen(style.colours.text);
    painter.setFont(count_font(style));
    painter.drawText(box, Qt::AlignCenter | Qt::TextDontClip, QString::number(count));
}

}  // namespace spillway::gui
