#include "gui/charts/thumbnail.hpp"

#include <QPainter>

#include "gui/charts/axis_scale.hpp"
#include "gui/common/theme.hpp"

namespace spillway::gui {

void draw_thumbnail(QPainter& painter, const QRectF& box, const Panel& panel) {
    const Interval across = full_range(panel, true);
    const Interval up = full_range(panel, false);
    const auto place = [&](double x, double y) {
        return QPointF(box.left() + (box.width() * (x - across.low) / (across.high - across.low)),
                       box.bottom() - (box.height() * (y - up.low) / (up.high - up.low)));
    };
    const Colours scheme = colours();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(with_alpha(scheme.text, 70));
    painter.drawPolyline(QPolygonF{box.topLeft(), box.bottomLeft(), box.bottomRight()});
    for (const Curve& curve : panel.curves) {
        QPolygonF line;
        for (const auto& [x, y] : curve.points) line << place(x, y);
        painter.setPen(
            QPen(scheme.series(curve.series), 1.3, curve.stroke == Stroke::solid ? Qt::SolidLine : Qt::DashLine));
        painter.drawPolyline(line);
    }
    painter.setPen(Qt::NoPen);
    for (const Mark& mark : panel.marks) {
        const double radius = mark.is_best ? 3.5 : 1.7;
        painter.setBrush(scheme.series(mark.series));
        painter.drawEllipse(place(mark.x, mark.y), radius, radius);
    }
}

}  // namespace spillway::gui
