#pragma once

#include <QGraphicsItem>

#include "gui/charts/chart_data.hpp"
#include "gui/charts/marker.hpp"

namespace spillway::gui {

/// A heat map's cells with their numbers, and the names of its rows and columns.
class HeatPlot : public QGraphicsItem {
public:
    HeatPlot(HeatMap map, ChartStyle style, const QRectF& box, QGraphicsItem* parent);

    [[nodiscard]] QRectF boundingRect() const override { return box_; }
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

    [[nodiscard]] const HeatMap& map() const { return map_; }
    [[nodiscard]] QRectF cell_at(double column, double row) const;
    [[nodiscard]] const Mark* mark_at(QPointF position) const;
    void select(std::optional<std::size_t> point);

private:
    void draw_names(QPainter& painter) const;
    void draw_cell(QPainter& painter, const HeatCell& cell) const;

    HeatMap map_;
    ChartStyle style_;
    QRectF box_;
    QRectF grid_;
    std::optional<std::size_t> selected_;
};

}  // namespace spillway::gui
