#pragma once

#include <map>

#include "gui/charts/heat_plot.hpp"
#include "gui/charts/plot.hpp"

namespace spillway::gui {

/// By panel.
using Zoom = std::map<std::size_t, Ranges>;

/// A whole chart at one size: title, legend, panels side by side, and the line that says where it came from.
class Figure : public QGraphicsItem {
public:
    enum class Title { shown, hidden };
    /// `data` must outlive it.
    Figure(const ChartData& data, ChartStyle style, QSizeF size, Title title, const Zoom& zoom = {},
           QSizeF free_corner = {0, 0});

    [[nodiscard]] QRectF boundingRect() const override { return {QPointF(), size_}; }
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

    [[nodiscard]] const std::vector<Plot*>& plots() const { return plots_; }
    /// Null unless it is a heat map.
    [[nodiscard]] const HeatPlot* heat_plot() const { return heat_plot_; }
    /// A heat map's cell is a group of one.
    [[nodiscard]] std::optional<MarkGroup> group_at(QPointF position) const;
    void select(std::optional<std::size_t> point);

private:
    struct Text {
        QString text;
        QFont font;
        QColor colour;
        QRectF box;
    };

    /// Each gives the height that it took.
    double add_paragraph(const std::string& text, const QFont& font, const QColor& colour, std::optional<double> top);
    double add_legend(const ChartData& data, double top, double right);

    ChartStyle style_;
    QSizeF size_;
    std::vector<Text> texts_;
    std::vector<std::pair<QPointF, Mark>> keys_;
    std::optional<Text> count_legend_;  // shown only if a plot turns out to have counts
    std::vector<Plot*> plots_;
    HeatPlot* heat_plot_ = nullptr;
};

}  // namespace spillway::gui
