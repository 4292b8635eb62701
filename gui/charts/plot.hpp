#pragma once

#include <QGraphicsItem>

#include "gui/charts/marker.hpp"

class QChart;

namespace spillway::gui {

/// The part of a panel that is in view.
struct Ranges {
    Interval x;
    Interval y;
};

/// One panel. Qt Charts draws its axes, grid and lines; this item, on top, draws the marks, their spread and labels.
class Plot : public QGraphicsItem {
public:
    /// The chart that it makes, and this with it, belong to `parent`. `panel` must outlive it.
    Plot(const Panel& panel, ChartStyle style, const QRectF& box, std::optional<Ranges> zoom, QGraphicsItem* parent);

    [[nodiscard]] QRectF boundingRect() const override;
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

    // Positions are the scene's.
    [[nodiscard]] QRectF area() const { return area_; }
    [[nodiscard]] QPointF position_of(double x, double y) const;
    /// Where a mark is drawn, which in a crowd is beside its position.
    [[nodiscard]] QPointF place_of(std::size_t mark) const;
    [[nodiscard]] QPointF value_at(QPointF position) const;
    [[nodiscard]] const Mark* mark_at(QPointF position) const;

    [[nodiscard]] const Panel& panel() const { return panel_; }
    [[nodiscard]] const Ranges& ranges() const { return ranges_; }
    /// One for each mark; none where it is out of view or found no room.
    [[nodiscard]] const std::vector<std::optional<QRectF>>& labels() const { return labels_; }
    void select(std::optional<std::size_t> point);

private:
    void add_axes_and_lines(const QSizeF& size);
    void lay_out_labels();
    [[nodiscard]] bool is_in_view(const Mark& mark) const;
    [[nodiscard]] QFont label_font(const Mark& mark) const;
    void spread_crowds();
    [[nodiscard]] bool is_drawn_in_full(std::size_t mark) const;
    void draw_dots(QPainter& painter, const QRectF& box) const;
    void draw_spread(QPainter& painter, const Mark& mark, double offset) const;

    const Panel& panel_;
    ChartStyle style_;
    Ranges ranges_;
    QChart* chart_;
    QRectF area_;
    std::vector<std::optional<QRectF>> labels_;
    std::vector<double> offsets_;  // sideways, of each mark
    std::optional<std::size_t> selected_;
};

}  // namespace spillway::gui
