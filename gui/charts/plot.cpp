#include "gui/charts/plot.hpp"

#include <QCategoryAxis>
#include <QChart>
#include <QGraphicsLayout>
#include <QLegend>
#include <QLineSeries>
#include <QPainter>
#include <algorithm>
#include <numeric>
#include <ranges>

#include "gui/charts/axis_scale.hpp"
#include "gui/charts/label_layout.hpp"
#include "gui/common/qt_text.hpp"

namespace spillway::gui {
namespace {

QCategoryAxis* make_axis(const Axis& spec, Interval range, int most_ticks, const ChartStyle& style) {
    auto* axis = new QCategoryAxis;
    axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    axis->setStartValue(range.low - (range.high - range.low));
    for (const Tick& tick : ticks_for(spec, range, most_ticks)) axis->append(qs(tick.label), tick.value);
    axis->setTruncateLabels(false);
    axis->setTitleText(spec.is_shared ? "" : qs(spec.title));
    axis->setLabelsVisible(!spec.is_shared);
    axis->setTitleFont(style.font);
    axis->setLabelsFont(style.font);
    axis->setTitleBrush(style.colours.text);
    axis->setLabelsBrush(style.colours.faint_text);
    axis->setLinePen(QPen(style.colours.faint_text));
    axis->setGridLinePen(QPen(style.colours.grid));
    return axis;
}

}  // namespace

Plot::Plot(Panel panel, ChartStyle style, const QRectF& box, std::optional<Ranges> zoom, QGraphicsItem* parent)
    : QGraphicsItem(parent),
      panel_(std::move(panel)),
      style_(std::move(style)),
      ranges_(zoom.value_or(Ranges{full_range(panel_, true), full_range(panel_, false)})),
      chart_(new QChart(parent)) {
    setZValue(1);
    chart_->legend()->hide();
    chart_->setBackgroundVisible(false);
    chart_->setMargins({0, 0, 6, 0});
    chart_->layout()->setContentsMargins(0, 0, 0, 0);
    chart_->setMinimumSize(1, 1);
    add_axes_and_lines(box.size());
    chart_->setGeometry(box);
    chart_->layout()->activate();
    lay_out_labels();
}

void Plot::add_axes_and_lines(const QSizeF& size) {
    const double em = style_.font.pixelSize();
    auto* x = make_axis(panel_.x, ranges_.x,
                        std::max(size.width() > 16 * em ? 5 : 3, static_cast<int>(size.width() / em / 5) - 1), style_);
    auto* y = make_axis(panel_.y, ranges_.y, std::max(3, static_cast<int>(size.height() / em / 2.4) - 1), style_);
    chart_->addAxis(x, Qt::AlignBottom);
    chart_->addAxis(y, Qt::AlignLeft);
    for (const Curve& curve : panel_.curves.empty() ? std::vector<Curve>(1) : panel_.curves) {  // axes need a series
        auto* line = new QLineSeries;
        QList<QPointF> points;
        for (const auto& [across, up] : curve.points) points.emplace_back(across, up);
        line->replace(points);
        chart_->addSeries(line);
        const QColor colour =
            curve.stroke >= Stroke::faint ? style_.colours.faint_text : style_.colours.series(curve.series);
        line->setPen(QPen(with_alpha(colour, 150), 1.5,
                          curve.stroke == Stroke::dashed  ? Qt::DashLine
                          : curve.stroke == Stroke::ghost ? Qt::DotLine
                                                          : Qt::SolidLine));
        line->setPointsVisible(curve.stroke == Stroke::ghost);
        line->setMarkerSize(2);
        line->attachAxis(x);
        line->attachAxis(y);
    }
    x->setRange(ranges_.x.low, ranges_.x.high);
    y->setRange(ranges_.y.low, ranges_.y.high);
}

void Plot::lay_out_labels() {
    std::vector<std::size_t> order;
    for (std::size_t i = 0; i < panel_.marks.size(); ++i)
        if (is_in_view(panel_.marks[i])) order.push_back(i);
    // The best first, then from the top down, which keeps a crowd's labels in the order of its marks.
    std::ranges::stable_sort(order, {},
                             [&](std::size_t i) { return std::pair(!panel_.marks[i].is_best, -panel_.marks[i].y); });
    std::vector<LabelRequest> requests;
    for (const std::size_t i : order) {
        const Mark& mark = panel_.marks[i];
        const QSizeF size(QFontMetricsF(label_font(mark)).horizontalAdvance(qs(mark.label)) + 4,
                          style_.font.pixelSize() + 1);
        const QPointF at = position_of(mark.x, mark.y);
        // Marks that all but coincide share a label that is the same.
        const auto says_it = [&](std::size_t earlier) {
            return panel_.marks[order[earlier]].label == mark.label &&
                   QLineF(requests[earlier].anchor, at).length() < 6;
        };
        const bool is_said =
            mark.label.empty() || std::ranges::any_of(std::views::iota(std::size_t{0}, requests.size()), says_it);
        requests.push_back({at, is_said ? QSizeF() : size, marker_radius(mark)});
    }
    std::vector<QLineF> lines;
    for (const Curve& curve : panel_.curves)
        for (std::size_t i = 1; i < curve.points.size() && lines.size() < 200; ++i)
            lines.emplace_back(position_of(curve.points[i - 1].first, curve.points[i - 1].second),
                               position_of(curve.points[i].first, curve.points[i].second));
    const auto places = place_labels(requests, area(), lines);
    labels_.resize(panel_.marks.size());
    for (std::size_t i = 0; i < order.size(); ++i) labels_[order[i]] = places[i];
}

QRectF Plot::boundingRect() const {
    return chart_->geometry();
}

QRectF Plot::area() const {
    return chart_->plotArea().translated(chart_->pos());
}

QPointF Plot::position_of(double x, double y) const {
    const QRectF box = area();
    return {box.left() + (box.width() * (x - ranges_.x.low) / (ranges_.x.high - ranges_.x.low)),
            box.bottom() - (box.height() * (y - ranges_.y.low) / (ranges_.y.high - ranges_.y.low))};
}

QPointF Plot::value_at(QPointF position) const {
    const QRectF box = area();
    return {std::lerp(ranges_.x.low, ranges_.x.high, (position.x() - box.left()) / box.width()),
            std::lerp(ranges_.y.low, ranges_.y.high, (box.bottom() - position.y()) / box.height())};
}

bool Plot::is_in_view(const Mark& mark) const {
    return area().adjusted(-0.5, -0.5, 0.5, 0.5).contains(position_of(mark.x, mark.y));
}

const Mark* Plot::mark_at(QPointF position) const {
    const Mark* nearest = nullptr;
    double least = 12;
    for (std::size_t i = 0; i < panel_.marks.size(); ++i) {
        const Mark& mark = panel_.marks[i];
        const double distance =
            labels_[i] && labels_[i]->contains(position) ? 0 : QLineF(position, position_of(mark.x, mark.y)).length();
        if (!is_in_view(mark) || distance >= least) continue;
        nearest = &mark;
        least = distance;
    }
    return nearest;
}

void Plot::select(std::optional<std::size_t> point) {
    selected_ = point;
    update();
}

QFont Plot::label_font(const Mark& mark) const {
    QFont font = style_.font;
    font.setBold(mark.is_best);
    return font;
}

void Plot::draw_spread(QPainter& painter, const Mark& mark) const {
    const QRectF box = area();
    const auto draw_bar = [&](QPointF from, QPointF to, QPointF cap) {
        for (QPointF* end : {&from, &to}) {
            *end = {std::clamp(end->x(), box.left(), box.right()), std::clamp(end->y(), box.top(), box.bottom())};
            painter.drawLine(*end - cap, *end + cap);
        }
        painter.drawLine(from, to);
    };
    painter.setPen(QPen(style_.colours.series(mark.series), 1));
    if (const auto& y = mark.y_spread) draw_bar(position_of(mark.x, y->low), position_of(mark.x, y->high), {7, 0});
    if (const auto& x = mark.x_spread) draw_bar(position_of(x->low, mark.y), position_of(x->high, mark.y), {0, 7});
}

void Plot::paint(QPainter* painter, const QStyleOptionGraphicsItem*, QWidget*) {
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setFont(style_.font);
    painter->setPen(style_.colours.faint_text);
    for (const Curve& curve : panel_.curves) {
        if (curve.label.empty()) continue;
        const QPointF end = position_of(curve.points.back().first, curve.points.back().second);
        if (area().contains(end))
            painter->drawText(QRectF(end, end), Qt::AlignRight | Qt::AlignBottom | Qt::TextDontClip, qs(curve.label));
    }
    for (std::size_t i = 0; i < panel_.marks.size(); ++i) {
        const Mark& mark = panel_.marks[i];
        if (!is_in_view(mark)) continue;
        const QPointF at = position_of(mark.x, mark.y);
        if (selected_ && std::ranges::contains(mark.points, *selected_)) {
            painter->setPen(Qt::NoPen);
            painter->setBrush(with_alpha(style_.colours.accent, 80));
            painter->drawEllipse(at, 13, 13);
        }
        if (!mark.is_padded) draw_spread(*painter, mark);
        if (!labels_[i]) continue;
        painter->setPen(QPen(style_.colours.faint_text, 0.9));
        if (const QLineF line = leader(*labels_[i], at); line.length() > marker_radius(mark) + 10)
            painter->drawLine(line);
        painter->setPen(style_.colours.text);
        painter->setFont(label_font(mark));
        painter->drawText(*labels_[i], Qt::AlignCenter | Qt::TextDontClip, qs(mark.label));
    }
    for (const bool best : {false, true})  // so that the best is on top
        for (const Mark& mark : panel_.marks)
            if (mark.is_best == best && is_in_view(mark))
                draw_marker(*painter, position_of(mark.x, mark.y), mark, style_.colours);
}

}  // namespace spillway::gui
