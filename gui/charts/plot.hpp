#pragma once

#include <QGraphicsItem>

#include "gui/charts/label_layout.hpp"
#include "gui/charts/mark_groups.hpp"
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
    [[nodiscard]] QPointF value_at(QPointF position) const;
    [[nodiscard]] const MarkGroup* group_at(QPointF position) const;

    [[nodiscard]] const Panel& panel() const { return panel_; }
    [[nodiscard]] const Ranges& ranges() const { return ranges_; }
    /// The marks that are in view, as they are drawn.
    [[nodiscard]] const std::vector<MarkGroup>& groups() const { return groups_; }
    /// Whether a label has the count of a group.
    [[nodiscard]] bool shows_counts() const;
    /// One for each group; none where it has no label or found no room.
    [[nodiscard]] const std::vector<std::optional<QRectF>>& labels() const { return labels_; }
    void select(std::optional<std::size_t> point);

private:
    void add_axes_and_lines(const QSizeF& size);
    void group_marks_in_view();
    void lay_out_labels();
    [[nodiscard]] LabelRequest label_request(const MarkGroup& group) const;
    [[nodiscard]] QFont label_font(const Mark& mark) const;
    [[nodiscard]] bool is_drawn_in_full(const MarkGroup& group) const;
    void draw_dots(QPainter& painter) const;
    void draw_curve_labels(QPainter& painter) const;
    void draw_spread(QPainter& painter, const Mark& mark) const;
    void draw_label(QPainter& painter, const MarkGroup& group, const QRectF& box) const;
    void draw_markers(QPainter& painter, const Mark* selected) const;

    const Panel& panel_;
    ChartStyle style_;
    Ranges ranges_;
    QChart* chart_;
    QRectF area_;
    std::vector<MarkGroup> groups_;
    bool has_dots_ = false;
    std::vector<std::optional<QRectF>> labels_;
    std::optional<std::size_t> selected_;
};

}  // namespace spillway::gui
