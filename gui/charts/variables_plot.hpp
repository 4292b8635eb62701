#pragma once

#include <QWidget>

#include "engine/device/occupancy_steps.hpp"
#include "engine/profile/variables.hpp"

namespace spillway::gui {

/// The live registers along the SASS, stacked by variable, with a line for each step of occupancy.
class VariablesPlot : public QWidget {
    Q_OBJECT

public:
    VariablesPlot();

    void show_data(VariablesAlong along, std::vector<Step> steps);
    [[nodiscard]] const VariablesAlong& along() const { return along_; }
    /// The instruction that the table beside it is about.
    void mark_row(std::optional<std::size_t> row);
    /// The other variables are drawn fainter.
    void select(std::optional<VariableUse> variable);

signals:
    void row_picked(std::size_t row);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    [[nodiscard]] QRectF plot_area() const;
    [[nodiscard]] double y_of(double registers) const;
    [[nodiscard]] QColor colour_of(std::size_t band) const;
    void paint_bands(QPainter& painter) const;
    void paint_steps(QPainter& painter) const;
    void paint_legend(QPainter& painter) const;

    VariablesAlong along_;
    std::vector<Step> steps_;
    int top_ = 1;  // of the axis, in registers
    std::optional<std::size_t> marked_row_;
    std::optional<VariableUse> selected_;
};

}  // namespace spillway::gui
