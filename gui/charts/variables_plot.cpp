#include "gui/charts/variables_plot.hpp"

#include <QMouseEvent>
#include <QPainter>

#include "engine/base/text.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"

namespace spillway::gui {

VariablesPlot::VariablesPlot() {
    setObjectName("variables plot");
    setAccessibleName("Live registers along the SASS, by variable");
    setToolTip(
        "Live registers from the first SASS instruction to the last. Each line is the most registers that allow its "
        "occupancy; the compiler reserves two of those. Click to go to an instruction.");
    setMinimumSize(14 * fontMetrics().height(), 6 * fontMetrics().height());
}

void VariablesPlot::show_data(VariablesAlong along, std::vector<Step> steps) {
    along_ = std::move(along);
    steps_ = std::move(steps);
    int peak = 1;
    for (std::size_t part = 0; part < along_.rows.size(); ++part) {
        int live = 0;
        for (const auto& band : along_.bands) live += band.registers[part];
        peak = std::max(peak, live);
    }
    const auto next = std::ranges::find_if(steps_, [&](const Step& step) { return step.demand.registers >= peak; });
    top_ = next != steps_.end() && next->demand.registers <= std::max(32, 3 * peak / 2) ? next->demand.registers : peak;
    update();
}

void VariablesPlot::mark_row(std::optional<std::size_t> row) {
    marked_row_ = row;
    update();
}

void VariablesPlot::select(std::optional<VariableUse> variable) {
    selected_ = std::move(variable);
    update();
}

QRectF VariablesPlot::plot_area() const {
    const int line = fontMetrics().height();
    return QRectF(rect()).adjusted(fontMetrics().horizontalAdvance("255") + space::medium, 1.75 * line,
                                   -fontMetrics().horizontalAdvance("37.5%") - space::medium, -line - space::small);
}

double VariablesPlot::y_of(double registers) const {
    return plot_area().bottom() - (plot_area().height() * registers / top_);
}

QColor VariablesPlot::colour_of(std::size_t band) const {
    constexpr std::array<std::size_t, 6> not_grey{0, 1, 2, 3, 4, 6};
    const auto& own = along_.bands[band];
    const QColor colour = own.location.is_known()
                              ? colours().series(not_grey.at(band))
                              : with_alpha(colours().faint_text, band + 1 == along_.bands.size() ? 80 : 170);
    const bool is_selected =
        !selected_ || (selected_->location == own.location && (selected_->name == own.name || selected_->name.empty()));
    return is_selected ? colour : with_alpha(colour, 45);
}

void VariablesPlot::paint_bands(QPainter& painter) const {
    const QRectF area = plot_area();
    const auto x_of = [&](std::size_t part) {
        return std::round(area.left() +
                          (area.width() * static_cast<double>(part) / static_cast<double>(along_.rows.size())));
    };
    for (std::size_t part = 0; part < along_.rows.size(); ++part) {
        int below = 0;
        for (std::size_t band = 0; band < along_.bands.size(); ++band) {
            const int above = below + along_.bands[band].registers[part];
            painter.fillRect(
                QRectF(QPointF(x_of(part), std::round(y_of(above))), QPointF(x_of(part + 1), std::round(y_of(below)))),
                colour_of(band));
            below = above;
        }
    }
    if (!marked_row_) return;
    const std::size_t part = std::min<std::size_t>(
        std::ranges::lower_bound(along_.rows, *marked_row_) - along_.rows.begin(), along_.rows.size() - 1);
    painter.fillRect(QRectF((x_of(part) + x_of(part + 1)) / 2, area.top(), 1.5, area.height()), colours().text);
}

void VariablesPlot::paint_steps(QPainter& painter) const {
    const QRectF area = plot_area();
    const int line = fontMetrics().height();
    double last_y = -line;
    for (const Step& step : steps_ | std::views::reverse) {
        const double y = y_of(step.demand.registers);
        if (step.demand.registers > top_ || y - last_y < line) continue;
        last_y = y;
        painter.setPen(QPen(colours().text, 1, Qt::DotLine));
        painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y));
        painter.setPen(colours().text);
        const QRectF labels(0, y - (line / 2.0), width(), line);
        painter.drawText(labels.adjusted(0, 0, area.left() - width() - space::small, 0), Qt::AlignRight,
                         QString::number(step.demand.registers));
        painter.drawText(labels.adjusted(area.right() + space::small, 0, 0, 0),
                         qs(format_percent(step.occupancy.fraction)));
    }
    painter.setPen(colours().faint_text);
    if (last_y < 0)
        painter.drawText(QRectF(0, area.top() - (line / 2.0), area.left() - space::small, line), Qt::AlignRight,
                         QString::number(top_));
    painter.drawText(QRectF(0, area.bottom(), width(), line + space::small), Qt::AlignCenter,
                     "Live registers along the SASS, and occupancy");
}

void VariablesPlot::paint_legend(QPainter& painter) const {
    const int line = fontMetrics().height();
    painter.setPen(colours().text);
    int x = space::small;
    for (std::size_t band = 0; band < along_.bands.size(); ++band) {
        const QString name = fontMetrics().elidedText(qs(along_.bands[band].name), Qt::ElideRight, 7 * line);
        const int end = x + line + fontMetrics().horizontalAdvance(name);
        if (end > width()) return;
        painter.fillRect(x, line / 4, 2 * line / 3, 2 * line / 3, colour_of(band));
        painter.drawText(x + line - space::tight, fontMetrics().ascent() + 1, name);
        x = end + space::small;
    }
}

void VariablesPlot::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), colours().background);
    if (along_.rows.empty()) return;
    paint_bands(painter);
    paint_steps(painter);
    paint_legend(painter);
}

void VariablesPlot::mousePressEvent(QMouseEvent* event) {
    const double share = (event->position().x() - plot_area().left()) / plot_area().width();
    if (share >= 0 && share < 1 && !along_.rows.empty())
        emit row_picked(along_.rows[static_cast<std::size_t>(share * static_cast<double>(along_.rows.size()))]);
}

}  // namespace spillway::gui
