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
#include <set>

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

Plot::Plot(const Panel& panel, ChartStyle style, const QRectF& box, std::optional<Ranges> zoom, QGraphicsItem* parent)
    : QGraphicsItem(parent),
      panel_(panel),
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
    area_ = chart_->plotArea().translated(chart_->pos());
    spread_crowds();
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

/// Many builds share one occupancy. Those that would cover each other are drawn beside their place, on a line to it.
void Plot::spread_crowds() {
    constexpr int most_steps = 40;
    constexpr double step = 2;
    offsets_.resize(panel_.marks.size());
    if (panel_.x.ticks != Ticks::percent || panel_.has_dots()) return;
    std::vector<std::size_t> order(panel_.marks.size());
    std::ranges::iota(order, std::size_t{0});
    std::ranges::stable_sort(order, {},
                             [&](std::size_t i) { return std::pair(!panel_.marks[i].is_best, -panel_.marks[i].y); });
    // Never so far that a mark would be nearer to another occupancy.
    double room = most_steps * step;
    std::set<double> levels;
    for (const Mark& mark : panel_.marks) levels.insert(position_of(mark.x, 0).x());
    for (const auto& [left, right] : std::views::pairwise(levels)) room = std::min(room, (right - left) * 0.45);
    const auto size_of = [&](std::size_t i) {
        return panel_.marks[i].is_padded ? 3 : marker_radius(panel_.marks[i]) + 0.5;
    };
    for (std::size_t placed = 0; placed < order.size(); ++placed) {
        const std::size_t own = order[placed];
        std::vector<std::pair<QPointF, double>> neighbours;  // each with the distance to keep from it
        for (const std::size_t other : order | std::views::take(placed))
            if (panel_.marks[other].x == panel_.marks[own].x &&
                std::abs(place_of(other).y() - place_of(own).y()) < size_of(own) + size_of(other))
                neighbours.emplace_back(place_of(other), size_of(own) + size_of(other));
        const auto is_covered = [&] {
            return std::ranges::any_of(neighbours, [at = place_of(own)](const auto& other) {
                return QLineF(at, other.first).length() < other.second;
            });
        };
        for (int tries = 1; is_covered() && tries <= 2 * most_steps; ++tries) {
            const int steps = (tries + 1) / 2;
            offsets_[own] = steps * step > room ? 0 : (tries % 2 == 0 ? -step : step) * steps;
        }
    }
}

QPointF Plot::place_of(std::size_t mark) const {
    return position_of(panel_.marks[mark].x, panel_.marks[mark].y) + QPointF(offsets_[mark], 0);
}

void Plot::lay_out_labels() {
    std::vector<std::size_t> order;
    for (std::size_t i = 0; i < panel_.marks.size(); ++i)
        if (is_in_view(panel_.marks[i]) && is_drawn_in_full(i)) order.push_back(i);
    // The best first, then from the top down, which keeps a crowd's labels in the order of its marks.
    std::ranges::stable_sort(order, {},
                             [&](std::size_t i) { return std::pair(!panel_.marks[i].is_best, -panel_.marks[i].y); });
    std::vector<LabelRequest> requests;
    for (const std::size_t i : order) {
        const Mark& mark = panel_.marks[i];
        const QSizeF size(QFontMetricsF(label_font(mark)).horizontalAdvance(qs(mark.label)) + 4,
                          style_.font.pixelSize() + 1);
        const QPointF at = place_of(i);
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

bool Plot::is_drawn_in_full(std::size_t mark) const {
    const Mark& own = panel_.marks[mark];
    return !panel_.has_dots() || own.is_best || own.is_as_written;
}

const Mark* Plot::mark_at(QPointF position) const {
    const Mark* nearest = nullptr;
    double least = 12;
    for (std::size_t i = 0; i < panel_.marks.size(); ++i) {
        const Mark& mark = panel_.marks[i];
        const double distance =
            labels_[i] && labels_[i]->contains(position) ? 0 : QLineF(position, place_of(i)).length();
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

void Plot::draw_spread(QPainter& painter, const Mark& mark, double offset) const {
    const QRectF box = area();
    const auto draw_bar = [&](QPointF from, QPointF to, QPointF cap) {
        for (QPointF* end : {&from, &to}) {
            *end = {std::clamp(end->x(), box.left(), box.right()), std::clamp(end->y(), box.top(), box.bottom())};
            painter.drawLine(*end - cap, *end + cap);
        }
        painter.drawLine(from, to);
    };
    painter.setPen(QPen(style_.colours.series(mark.series), 1));
    const QPointF aside(offset, 0);
    if (const auto& y = mark.y_spread)
        draw_bar(position_of(mark.x, y->low) + aside, position_of(mark.x, y->high) + aside, {3, 0});
    if (const auto& x = mark.x_spread) draw_bar(position_of(x->low, mark.y), position_of(x->high, mark.y), {0, 7});
}

/// Thousands of them are filled several times sooner than they are outlined.
void Plot::draw_dots(QPainter& painter, const QRectF& box) const {
    painter.setRenderHint(QPainter::Antialiasing, false);
    for (const bool is_wrong : {false, true}) {  // those on top
        for (std::size_t i = 0; i < panel_.marks.size(); ++i) {
            const Mark& mark = panel_.marks[i];
            const QPointF at = place_of(i);
            if (mark.is_wrong != is_wrong || is_drawn_in_full(i) || !box.contains(at)) continue;
            const QRect dot(at.toPoint() - QPoint(2, 2), QSize(5, 5));
            painter.fillRect(dot, is_wrong ? style_.colours.error : style_.colours.series(mark.series));
            if (mark.spills) painter.fillRect(dot.adjusted(1, 1, -1, -1), style_.colours.background);
        }
    }
}

void Plot::paint(QPainter* painter, const QStyleOptionGraphicsItem*, QWidget*) {
    const QRectF box = area().adjusted(-0.5, -0.5, 0.5, 0.5);
    draw_dots(*painter, box);
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setFont(style_.font);
    painter->setPen(style_.colours.faint_text);
    for (const Curve& curve : panel_.curves) {
        if (curve.label.empty()) continue;
        const QPointF end = position_of(curve.points.back().first, curve.points.back().second);
        if (area().contains(end))
            painter->drawText(QRectF(end, end), Qt::AlignRight | Qt::AlignBottom | Qt::TextDontClip, qs(curve.label));
    }
    std::vector<std::size_t> in_full;
    for (std::size_t i = 0; i < panel_.marks.size(); ++i) {
        const Mark& mark = panel_.marks[i];
        const QPointF at = place_of(i);
        if (!box.contains(at - QPointF(offsets_[i], 0))) continue;
        if (selected_ && std::ranges::contains(mark.points, *selected_)) {
            painter->setPen(Qt::NoPen);
            painter->setBrush(with_alpha(style_.colours.accent, 80));
            painter->drawEllipse(at, 13, 13);
        }
        if (!is_drawn_in_full(i)) continue;
        in_full.push_back(i);
        painter->setPen(QPen(style_.colours.faint_text, 0.8, Qt::DotLine));
        if (offsets_[i] != 0) painter->drawLine(at, at - QPointF(offsets_[i], 0));
        if (!mark.is_padded) draw_spread(*painter, mark, offsets_[i]);
        if (!labels_[i]) continue;
        painter->setPen(QPen(style_.colours.faint_text, 0.9));
        if (const QLineF line = leader(*labels_[i], at); line.length() > marker_radius(mark) + 10)
            painter->drawLine(line);
        if (panel_.has_dots()) painter->fillRect(*labels_[i], style_.colours.background);
        painter->setPen(style_.colours.text);
        painter->setFont(label_font(mark));
        painter->drawText(*labels_[i], Qt::AlignCenter | Qt::TextDontClip, qs(mark.label));
    }
    std::ranges::stable_sort(in_full, {}, [&](std::size_t i) { return panel_.marks[i].is_best; });  // on top
    for (const std::size_t i : in_full) draw_marker(*painter, place_of(i), panel_.marks[i], style_.colours);
}

}  // namespace spillway::gui
