#include "gui/charts/plot.hpp"

#include <QCategoryAxis>
#include <QChart>
#include <QGraphicsLayout>
#include <QLegend>
#include <QLineSeries>
#include <QPainter>
#include <algorithm>
#include <ranges>

#include "gui/charts/axis_scale.hpp"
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
    group_marks_in_view();
    lay_out_labels();
}

void Plot::add_axes_and_lines(const QSizeF& size) {
    const double em = style_.font.pixelSize();
    // Caps and block sizes have three digits or so.
    const int most_across = panel_.x.ticks == Ticks::powers_of_two
                                ? std::clamp(static_cast<int>((size.width() / em - 5) / 2.2), 6, 12)
                                : std::max(size.width() > 16 * em ? 5 : 3, static_cast<int>(size.width() / em / 5) - 1);
    auto* x = make_axis(panel_.x, ranges_.x, most_across, style_);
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

void Plot::group_marks_in_view() {
    const QRectF box = area().adjusted(-0.5, -0.5, 0.5, 0.5);
    std::vector<PlacedMark> in_view;
    for (const Mark& mark : panel_.marks)
        if (const QPointF at = position_of(mark.x, mark.y); box.contains(at)) in_view.push_back({&mark, at});
    has_dots_ = in_view.size() > most_full_marks;
    groups_ = group_marks(std::move(in_view), panel_.merges_marks ? merge_reach : QSizeF());
}

LabelRequest Plot::label_request(const MarkGroup& group) const {
    const QString text = qs(group.label());
    const double text_width = text.isEmpty() ? 0 : QFontMetricsF(label_font(group.first())).horizontalAdvance(text) + 5;
    const double count_width = group.marks.size() > 1 ? count_size(group.marks.size(), style_).width() : 0;
    const double height = style_.font.pixelSize() + (text.isEmpty() ? 0 : 2);
    return {.anchor = group.position,
            .size = {text_width + count_width, height},
            .mark_radius = marker_radius(group.first()),
            .short_size = {text.isEmpty() ? 0 : count_width, height},
            .is_opaque = text.isEmpty()};
}

void Plot::lay_out_labels() {
    std::vector<std::size_t> in_full;
    std::vector<LabelRequest> requests;
    for (std::size_t i = 0; i < groups_.size(); ++i) {
        if (!is_drawn_in_full(groups_[i])) continue;
        in_full.push_back(i);
        requests.push_back(label_request(groups_[i]));
    }
    std::vector<QLineF> lines;
    for (const Curve& curve : panel_.curves)
        for (std::size_t i = 1; i < curve.points.size() && lines.size() < 200; ++i)
            lines.emplace_back(position_of(curve.points[i - 1].first, curve.points[i - 1].second),
                               position_of(curve.points[i].first, curve.points[i].second));
    const auto places = place_labels(requests, area(), lines);
    labels_.resize(groups_.size());
    for (std::size_t i = 0; i < in_full.size(); ++i) labels_[in_full[i]] = places[i];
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

bool Plot::is_drawn_in_full(const MarkGroup& group) const {
    return !has_dots_ || group.first().is_best || group.first().is_as_written;
}

bool Plot::shows_counts() const {
    for (std::size_t i = 0; i < groups_.size(); ++i)
        if (labels_[i] && groups_[i].marks.size() > 1) return true;
    return false;
}

const MarkGroup* Plot::group_at(QPointF position) const {
    const MarkGroup* nearest = nullptr;
    double least = 12;
    for (std::size_t i = 0; i < groups_.size(); ++i) {
        const double distance =
            labels_[i] && labels_[i]->contains(position) ? 0 : QLineF(position, groups_[i].position).length();
        if (distance >= least) continue;
        nearest = &groups_[i];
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
    if (const auto& y = mark.y_spread) draw_bar(position_of(mark.x, y->low), position_of(mark.x, y->high), {3, 0});
    if (const auto& x = mark.x_spread) draw_bar(position_of(x->low, mark.y), position_of(x->high, mark.y), {0, 7});
}

/// Thousands of them are filled several times sooner than they are outlined.
void Plot::draw_dots(QPainter& painter) const {
    const auto draw_dot = [&](const Mark& mark) {
        const QRect dot(position_of(mark.x, mark.y).toPoint() - QPoint(2, 2), QSize(5, 5));
        painter.fillRect(dot, mark.is_wrong ? style_.colours.error : style_.colours.series(mark.series));
        if (mark.spills) painter.fillRect(dot.adjusted(1, 1, -1, -1), style_.colours.background);
    };
    painter.setRenderHint(QPainter::Antialiasing, false);
    for (const MarkGroup& group : groups_)
        if (!is_drawn_in_full(group)) draw_dot(group.first());
    for (const MarkGroup& group : groups_)
        if (const auto wrong = std::ranges::find_if(group.marks, &Mark::is_wrong); wrong != group.marks.end())
            draw_dot(**wrong);
}

void Plot::draw_curve_labels(QPainter& painter) const {
    painter.setFont(style_.font);
    painter.setPen(style_.colours.faint_text);
    for (const Curve& curve : panel_.curves) {
        if (curve.label.empty()) continue;
        const QPointF end = position_of(curve.points.back().first, curve.points.back().second);
        if (area().contains(end))
            painter.drawText(QRectF(end, end), Qt::AlignRight | Qt::AlignBottom | Qt::TextDontClip, qs(curve.label));
    }
}

void Plot::draw_label(QPainter& painter, const MarkGroup& group, const QRectF& box) const {
    painter.setPen(QPen(style_.colours.faint_text, 0.9));
    if (const QLineF line = leader(box, group.position); line.length() > marker_radius(group.first()) + 10)
        painter.drawLine(line);
    if (has_dots_) painter.fillRect(box, style_.colours.background);
    QRectF text_box = box;
    if (const std::size_t count = group.marks.size(); count > 1) {
        const QSizeF size = count_size(count, style_);
        text_box.setRight(box.right() - size.width());
        draw_count(painter, {QPointF(text_box.right(), box.center().y() - (size.height() / 2)), size}, count, style_);
    }
    if (text_box.width() < 1) return;  // there was room only for the count
    painter.setPen(style_.colours.text);
    painter.setFont(label_font(group.first()));
    painter.drawText(text_box, Qt::AlignCenter | Qt::TextDontClip, qs(group.label()));
}

void Plot::draw_markers(QPainter& painter, const Mark* selected) const {
    std::vector<const Mark*> drawn;
    for (const MarkGroup& group : groups_ | std::views::reverse) {
        if (!is_drawn_in_full(group)) continue;
        std::ranges::reverse_copy(group.visible_marks(), std::back_inserter(drawn));  // the first on top
    }
    if (selected != nullptr && !std::ranges::contains(drawn, selected)) drawn.push_back(selected);
    std::ranges::stable_sort(drawn, {}, [&](const Mark* mark) {
        return std::tuple(mark->is_best, mark == selected, mark->is_wrong, mark->is_as_written, mark->spills);
    });
    for (const Mark* mark : drawn) draw_marker(painter, position_of(mark->x, mark->y), *mark, style_.colours);
}

void Plot::paint(QPainter* painter, const QStyleOptionGraphicsItem*, QWidget*) {
    if (has_dots_) draw_dots(*painter);
    painter->setRenderHint(QPainter::Antialiasing);
    draw_curve_labels(*painter);
    const Mark* selected = nullptr;
    for (const MarkGroup& group : groups_)
        if (selected == nullptr) selected = group.mark_of(selected_);
    if (selected != nullptr) {
        painter->setPen(Qt::NoPen);
        painter->setBrush(with_alpha(style_.colours.accent, 80));
        painter->drawEllipse(position_of(selected->x, selected->y), 13, 13);
    }
    for (const auto& [group, label] : std::views::zip(groups_, labels_)) {
        if (is_drawn_in_full(group) && !group.first().is_padded) draw_spread(*painter, group.first());
        if (label) draw_label(*painter, group, *label);
    }
    draw_markers(*painter, selected);
}

}  // namespace spillway::gui
