#include "gui/charts/heat_plot.hpp"

#include <QPainter>
#include <algorithm>
#include <cmath>

#include "gui/common/qt_text.hpp"

namespace spillway::gui {
namespace {

/// Every how many names there is room for one.
std::size_t stride_for(double needed, double room) {
    return static_cast<std::size_t>(std::max(1.0, std::ceil(needed / room)));
}

double widest(const std::vector<std::string>& names, const QFontMetricsF& metrics) {
    double width = 0;
    for (const std::string& name : names) width = std::max(width, metrics.horizontalAdvance(printable(name)));
    return width;
}

}  // namespace

HeatPlot::HeatPlot(HeatMap map, ChartStyle style, const QRectF& box, QGraphicsItem* parent)
    : QGraphicsItem(parent), map_(std::move(map)), style_(std::move(style)), box_(box) {
    const QFontMetricsF metrics(style_.font);
    grid_ =
        box.adjusted(std::min(widest(map_.rows, metrics), box.width() / 3) + 12, 2, -4, -((2 * metrics.height()) + 4));
}

QRectF HeatPlot::cell_at(double column, double row) const {
    const QSizeF size(grid_.width() / static_cast<double>(map_.columns.size()),
                      grid_.height() / static_cast<double>(map_.rows.size()));
    return {grid_.topLeft() + QPointF(column * size.width(), row * size.height()), size};
}

const Mark* HeatPlot::mark_at(QPointF position) const {
    const auto found = std::ranges::find_if(
        map_.cells, [&](const HeatCell& cell) { return cell_at(cell.mark.x, cell.mark.y).contains(position); });
    return found == map_.cells.end() ? nullptr : &found->mark;
}

void HeatPlot::select(std::optional<std::size_t> point) {
    selected_ = point;
    update();
}

void HeatPlot::draw_names(QPainter& painter) const {
    const QFontMetricsF metrics(style_.font);
    const QRectF first = cell_at(0, 0);
    painter.setPen(style_.colours.text);
    for (std::size_t i = 0; i < map_.rows.size(); i += stride_for(style_.font.pixelSize(), first.height())) {
        const QRectF place(box_.left(), cell_at(0, static_cast<double>(i)).top(), grid_.left() - box_.left() - 6,
                           first.height());
        painter.drawText(place, Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip,
                         metrics.elidedText(printable(map_.rows[i]), Qt::ElideMiddle, place.width()));
    }
    for (std::size_t i = 0; i < map_.columns.size(); i += stride_for(widest(map_.columns, metrics) + 6, first.width()))
        painter.drawText(
            QRectF(cell_at(static_cast<double>(i), 0).left(), grid_.bottom() + 2, first.width(), metrics.height()),
            Qt::AlignCenter | Qt::TextDontClip, printable(map_.columns[i]));
    painter.drawText(QRectF(grid_.left(), box_.bottom() - metrics.height(), grid_.width(), metrics.height()),
                     Qt::AlignCenter, qs(map_.column_title));
}

void HeatPlot::draw_cell(QPainter& painter, const HeatCell& cell) const {
    const Colours& colours = style_.colours;
    const QRectF box = cell_at(cell.mark.x, cell.mark.y).adjusted(0.5, 0.5, -0.5, -0.5);
    if (map_.has_bars) {
        const QRectF bar(box.left(), box.top() + (box.height() / 6), box.width() * 0.4 * cell.shade.value_or(0),
                         box.height() * 2 / 3);
        painter.fillRect(bar, with_alpha(colours.accent, 170));
        painter.setPen(colours.text);
        painter.drawText(box.adjusted(bar.width() + 6, 0, 0, 0), Qt::AlignVCenter | Qt::TextDontClip | Qt::TextWordWrap,
                         printable(cell.mark.label));
        return;
    }
    const double strength = std::pow(cell.shade.value_or(0), 3);  // most of the interest is near the best
    painter.fillRect(box, cell.shade ? with_alpha(colours.accent, 15 + qRound(strength * (colours.is_dark ? 130 : 160)))
                                     : colours.grid);
    const bool is_selected = selected_ && cell.mark.point == selected_;
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(colours.text, cell.mark.is_best ? 2 : 1, is_selected ? Qt::DashLine : Qt::SolidLine));
    if (cell.mark.is_best || is_selected) painter.drawRect(box.adjusted(1, 1, -1, -1));

    QFont font = style_.font;
    font.setBold(cell.mark.is_best);
    font.setPixelSize(std::clamp(static_cast<int>(box.height()) - 1, 9, font.pixelSize() - 1));
    const QString text = qs(cell.mark.label) + (cell.mark.spills && cell.shade ? "*" : "");
    if (box.height() < 9 || QFontMetricsF(font).horizontalAdvance(text) > box.width()) return;
    painter.setFont(font);
    painter.setPen(cell.shade ? colours.text : colours.error);
    painter.drawText(box, Qt::AlignCenter | Qt::TextDontClip, text);
}

void HeatPlot::paint(QPainter* painter, const QStyleOptionGraphicsItem*, QWidget*) {
    painter->setFont(style_.font);
    draw_names(*painter);
    for (const HeatCell& cell : map_.cells) draw_cell(*painter, cell);
}

}  // namespace spillway::gui
