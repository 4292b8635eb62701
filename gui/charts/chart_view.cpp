#include "gui/charts/chart_view.hpp"

#include <QApplication>
#include <QKeyEvent>
#include <QMouseEvent>
#include <QRubberBand>
#include <QToolTip>
#include <algorithm>
#include <cmath>

#include "engine/base/background_free.hpp"
#include "gui/charts/axis_scale.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"

namespace spillway::gui {

ChartView::ChartView(const QString& name) : band_(new QRubberBand(QRubberBand::Rectangle, viewport())) {
    setObjectName(name);
    setScene(new QGraphicsScene(this));
    setAlignment(Qt::AlignLeft | Qt::AlignTop);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setRenderHint(QPainter::Antialiasing);
    setViewportUpdateMode(FullViewportUpdate);
    setMouseTracking(true);
    setMinimumSize(320, 170);
    setAccessibleName(name);
    // One change of the layout resizes it several times.
    resized_.setSingleShot(true);
    connect(&resized_, &QTimer::timeout, this, &ChartView::rebuild);
    connect(qApp, &QApplication::focusChanged, this, [this](const QWidget* before, const QWidget* now) {
        if (before == this || now == this) viewport()->update();
    });
}

void ChartView::show_chart(ChartData chart, const QString& if_empty) {
    figure_.reset();
    std::swap(data_, chart);
    const bool has_another_title = data_.title != chart.title;
    if (std::ranges::any_of(chart.panels, [](const auto& panel) { return panel.marks.size() > most_full_marks; }))
        free_in_background(std::move(chart));
    if_empty_ = if_empty;
    if (has_another_title) return reset_zoom();
    rebuild();
}

void ChartView::select(std::optional<std::size_t> point) {
    selected_ = point;
    if (figure_) figure_->select(point);
}

void ChartView::reset_zoom() {
    zoom_.clear();
    rebuild();
    emit zoom_changed(false);
}

void ChartView::rebuild() {
    resized_.stop();
    figure_.reset();
    setSceneRect(viewport()->rect());
    viewport()->update();
    if (data_.is_empty()) return;
    figure_ =
        std::make_unique<Figure>(data_, chart_style(colours().is_dark, fontInfo().pixelSize()), viewport()->size(),
                                 Figure::Title::hidden, zoom_, corner_ != nullptr ? corner_->sizeHint() : QSize(0, 0));
    scene()->addItem(figure_.get());
    select(selected_);
}

std::optional<std::size_t> ChartView::panel_at(QPointF position) const {
    for (std::size_t i = 0; figure_ && i < figure_->plots().size(); ++i)
        if (figure_->plots()[i]->boundingRect().contains(position)) return i;
    return std::nullopt;
}

std::optional<MarkGroup> ChartView::group_at(QPointF position) const {
    return figure_ ? figure_->group_at(position) : std::nullopt;
}

std::vector<const Mark*> ChartView::marks() const {
    std::vector<const Mark*> all;
    if (data_.heat_map)
        for (const HeatCell& cell : data_.heat_map->cells) all.push_back(&cell.mark);
    else if (!data_.panels.empty())
        for (const Mark& mark : data_.panels.front().marks) all.push_back(&mark);
    std::erase_if(all, [](const Mark* mark) { return !mark->point; });
    std::ranges::stable_sort(all, {}, [](const Mark* mark) { return std::pair(mark->x, mark->y); });
    return all;
}

const Mark* ChartView::selected_mark() const {
    for (const Mark* mark : marks())
        if (selected_ && mark->point == selected_) return mark;
    return nullptr;
}

QString ChartView::about_selection() const {
    if (figure_ && !figure_->plots().empty())
        for (const MarkGroup& group : figure_->plots().front()->groups())
            if (group.mark_of(selected_) != nullptr) return tool_tip(group.describe(selected_));
    const Mark* mark = selected_mark();
    return mark != nullptr ? tool_tip(mark->details) : QString();
}

void ChartView::step(int places) {
    const auto all = marks();
    if (all.empty()) return;
    const auto now = std::ranges::find(all, selected_mark());
    const std::ptrdiff_t from = now != all.end() || places < 0 ? now - all.begin() : -1;
    const Mark& mark = *all[std::clamp<std::ptrdiff_t>(from + places, 0, std::ssize(all) - 1)];
    if (zoom_.contains(0) && figure_ && !figure_->plots().empty())
        if (const Plot& plot = *figure_->plots().front(); !plot.area().contains(plot.position_of(mark.x, mark.y)))
            zoom_to(0, plot.area().translated(plot.position_of(mark.x, mark.y) - plot.area().center()));
    emit picked(*mark.point);
}

void ChartView::zoom(int steps) {
    for (std::size_t i = 0; figure_ && i < figure_->plots().size(); ++i) {
        const Plot& plot = *figure_->plots()[i];
        QPointF centre = plot.area().center();
        for (const Mark& mark : plot.panel().marks)
            if (selected_ && mark.point == selected_) centre = plot.position_of(mark.x, mark.y);
        zoom_about(i, centre, std::pow(0.6, steps));
    }
}

void ChartView::keyPressEvent(QKeyEvent* event) {
    constexpr int all_the_way = 1'000'000;
    switch (event->key()) {
        case Qt::Key_Right:
        case Qt::Key_Up: return step(1);
        case Qt::Key_Left:
        case Qt::Key_Down: return step(-1);
        case Qt::Key_Home: return step(-all_the_way);
        case Qt::Key_End: return step(all_the_way);
        case Qt::Key_Plus:
        case Qt::Key_Equal: return zoom(1);
        case Qt::Key_Minus: return zoom(-1);
        case Qt::Key_0: return reset_zoom();
        default: event->ignore();
    }
}

void ChartView::zoom_about(std::size_t panel, QPointF centre, double factor) {
    const QRectF area = figure_->plots()[panel]->area();
    zoom_to(panel, {centre + ((area.topLeft() - centre) * factor), area.size() * factor});
}

void ChartView::zoom_to(std::size_t panel, const QRectF& box) {
    const Plot& plot = *figure_->plots()[panel];
    const QPointF low = plot.value_at(box.bottomLeft());
    const QPointF high = plot.value_at(box.topRight());
    const Interval x = full_range(plot.panel(), true);
    const Interval y = full_range(plot.panel(), false);
    if (high.x() - low.x() >= x.high - x.low && high.y() - low.y() >= y.high - y.low) return reset_zoom();
    if (high.x() - low.x() < (x.high - x.low) * 1e-4 || high.y() - low.y() < (y.high - y.low) * 1e-4) return;
    zoom_[panel] = {{low.x(), high.x()}, {low.y(), high.y()}};
    rebuild();
    emit zoom_changed(true);
}

void ChartView::resizeEvent(QResizeEvent* event) {
    QGraphicsView::resizeEvent(event);
    resized_.start();
}

void ChartView::changeEvent(QEvent* event) {
    QGraphicsView::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) rebuild();
}

void ChartView::mousePressEvent(QMouseEvent* event) {
    pressed_at_ = event->pos();
}

void ChartView::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons().testFlag(Qt::LeftButton) && panel_at(pressed_at_)) {
        const QRect box = QRect(pressed_at_, event->pos()).normalized();
        band_->setGeometry(box);
        band_->setVisible(box.width() > 6 && box.height() > 6);
        return;
    }
    show_tool_tip(*event);
}

void ChartView::show_tool_tip(const QMouseEvent& event) {
    const auto group = group_at(event.position());
    viewport()->setCursor(group ? Qt::PointingHandCursor : Qt::ArrowCursor);
    if (!group) return QToolTip::hideText();
    QToolTip::showText(event.globalPosition().toPoint(), tool_tip(group->describe(selected_)), this);
}

void ChartView::mouseReleaseEvent(QMouseEvent* event) {
    const bool was_dragged = !band_->isHidden();
    band_->hide();
    if (const auto panel = panel_at(pressed_at_); was_dragged && panel) return zoom_to(*panel, band_->geometry());
    const auto group = group_at(event->position());
    const auto point = group ? group->point_after(selected_) : std::nullopt;
    if (!point || event->button() != Qt::LeftButton) return;
    emit event->modifiers().testFlag(Qt::ControlModifier) ? second_picked(*point) : picked(*point);
    if (group->marks.size() > 1) show_tool_tip(*event);  // so that the list says which one was picked
}

void ChartView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (!group_at(event->position())) reset_zoom();
}

void ChartView::wheelEvent(QWheelEvent* event) {
    const QPointF at = event->position();
    const auto panel = panel_at(at);
    if (panel) zoom_about(*panel, at, std::pow(0.998, event->angleDelta().y()));
}

bool ChartView::viewportEvent(QEvent* event) {
    // The scene has no tool tips, and would answer by hiding ours.
    return event->type() == QEvent::ToolTip || QGraphicsView::viewportEvent(event);
}

void ChartView::drawForeground(QPainter* painter, const QRectF&) {
    if (hasFocus()) {
        painter->setPen(QPen(colours().accent, 2));
        painter->drawRect(viewport()->rect());
    }
    if (figure_) return;
    painter->setPen(colours().faint_text);
    painter->drawText(
        QRect(space::large, 0, viewport()->width() - (2 * space::large), (viewport()->height() / 2) - space::medium),
        Qt::AlignHCenter | Qt::AlignBottom | Qt::TextWordWrap, if_empty_);
}

}  // namespace spillway::gui
