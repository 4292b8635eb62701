#pragma once

#include <QGraphicsView>
#include <QTimer>

#include "gui/charts/figure.hpp"

class QRubberBand;

namespace spillway::gui {

/// The chart on screen. Hover gives detail and a click picks; a drag or the wheel zooms, and a double click undoes
/// that. The arrow keys pick too, and +, - and 0 zoom.
class ChartView : public QGraphicsView {
    Q_OBJECT
public:
    explicit ChartView(const QString& name);

    /// `if_empty` is shown in place of a chart with nothing on it.
    void show_chart(ChartData chart, const QString& if_empty);
    void select(std::optional<std::size_t> point);
    /// Keeps the legend out from under a widget in the top right corner.
    void keep_free(const QWidget* corner) { corner_ = corner; }
    void reset_zoom();
    /// Picks the mark so many places to the right of the selected one.
    void step(int places);
    /// Closer for a positive number, about the selected mark.
    void zoom(int steps);
    /// What hovering over the selected mark would say.
    [[nodiscard]] QString about_selection() const;

    /// Null while there is nothing to show.
    [[nodiscard]] const Figure* figure() const { return figure_.get(); }

signals:
    void picked(std::size_t point);
    /// By a click with Ctrl.
    void second_picked(std::size_t point);
    void zoom_changed(bool is_zoomed);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    void drawForeground(QPainter* painter, const QRectF& exposed) override;

private:
    void rebuild();
    [[nodiscard]] std::optional<std::size_t> panel_at(QPointF position) const;
    [[nodiscard]] std::optional<MarkGroup> group_at(QPointF position) const;
    void show_tool_tip(const QMouseEvent& event);
    /// Those that stand for points, from left to right.
    [[nodiscard]] std::vector<const Mark*> marks() const;
    [[nodiscard]] const Mark* selected_mark() const;
    void zoom_about(std::size_t panel, QPointF centre, double factor);
    void zoom_to(std::size_t panel, const QRectF& box);

    QString if_empty_;
    ChartData data_;
    Zoom zoom_;
    std::optional<std::size_t> selected_;
    std::unique_ptr<Figure> figure_;
    QTimer resized_;
    const QWidget* corner_ = nullptr;
    QRubberBand* band_;
    QPoint pressed_at_;
};

}  // namespace spillway::gui
