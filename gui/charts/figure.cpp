#include "gui/charts/figure.hpp"

#include <QPainter>
#include <algorithm>

#include "engine/base/text.hpp"
#include "gui/common/qt_text.hpp"

namespace spillway::gui {
namespace {

constexpr double margin = 8;
constexpr double count_gap = 5;
constexpr int text_flags = Qt::AlignLeft | Qt::AlignVCenter | Qt::TextWordWrap | Qt::TextDontClip;

}  // namespace

Figure::Figure(const ChartData& data, ChartStyle style, QSizeF size, Title title, const Zoom& zoom, QSizeF free_corner)
    : style_(std::move(style)), size_(size) {
    QFont heading = style_.font;
    heading.setPixelSize(style_.font.pixelSize() + 3);
    heading.setBold(true);
    QFont small = style_.font;
    small.setPixelSize(style_.font.pixelSize() - 2);

    double top = margin / 2;
    if (title == Title::shown)
        top = margin +
              add_paragraph(QFontMetricsF(heading)
                                .elidedText(qs(data.title), Qt::ElideMiddle, size.width() - (3 * margin))
                                .toStdString(),
                            heading, style_.colours.text, margin) +
              4;
    if (title == Title::shown && !data.verdict.empty())
        top += add_paragraph(data.verdict, style_.font, style_.colours.text, top) + 6;
    if (!data.legend.empty()) top += add_legend(data, top, size.width() - free_corner.width()) + 4;
    top = std::max(top, free_corner.height() + (margin / 2));
    std::vector<std::string> footer{data.footer, title == Title::shown ? data.note : ""};
    std::erase(footer, "");
    const double bottom =
        size.height() -
        (footer.empty() ? 0
                        : margin + add_paragraph(join(footer, ". "), small, style_.colours.faint_text, std::nullopt));
    QRectF box(margin / 2, top, size.width() - margin, std::max(bottom - top, 60.0));
    if (data.heat_map) heat_plot_ = new HeatPlot(*data.heat_map, style_, box, this);

    // A panel that shares its neighbour's axis needs that much less room.
    const double axis_width = 3.5 * style_.font.pixelSize();
    const auto own_axes =
        static_cast<double>(std::ranges::count_if(data.panels, [](const Panel& panel) { return !panel.y.is_shared; }));
    const double width =
        (box.width() - (own_axes * axis_width)) / static_cast<double>(std::max<std::size_t>(data.panels.size(), 1));
    for (std::size_t i = 0; i < data.panels.size(); ++i, box.moveLeft(box.right())) {
        box.setWidth(width + (data.panels[i].y.is_shared ? 0 : axis_width));
        plots_.push_back(
            new Plot(data.panels[i], style_, box, zoom.contains(i) ? std::optional(zoom.at(i)) : std::nullopt, this));
    }
}

std::optional<MarkGroup> Figure::group_at(QPointF position) const {
    for (const Plot* plot : plots_) {
        if (!plot->boundingRect().contains(position)) continue;
        const MarkGroup* group = plot->group_at(position);
        return group != nullptr ? std::optional(*group) : std::nullopt;
    }
    const Mark* cell = heat_plot_ != nullptr ? heat_plot_->mark_at(position) : nullptr;
    return cell != nullptr ? std::optional(MarkGroup{position, {cell}}) : std::nullopt;
}

void Figure::select(std::optional<std::size_t> point) {
    for (Plot* plot : plots_) plot->select(point);
    if (heat_plot_ != nullptr) heat_plot_->select(point);
}

double Figure::add_paragraph(const std::string& text, const QFont& font, const QColor& colour,
                             std::optional<double> top) {
    const double width = size_.width() - (2 * margin);
    const QFontMetricsF metrics(font);
    const QString shown = metrics.elidedText(printable(text), Qt::ElideRight, 3.6 * width);
    const double height = metrics.boundingRect(QRectF(0, 0, width, 1), text_flags, shown).height();
    texts_.push_back(
        {shown, font, colour, {margin, top.value_or(size_.height() - height - (margin / 2)), width, height}});
    return height;
}

double Figure::add_legend(const ChartData& data, double top, double right) {
    const QFontMetricsF metrics(style_.font);
    const double row = metrics.height() + 3;
    QPointF at(margin, top);
    const auto next_place = [&](const QString& text, double indent) {
        const double width = metrics.horizontalAdvance(text) + 8;
        if (at.x() > margin && at.x() + indent + width > right) at = {margin, at.y() + row};
        const QRectF place(at.x() + indent, at.y(), width, row);
        at.setX(place.right() + 6);
        return place;
    };
    for (const auto& [key, text] : data.legend) {
        const QString shown = metrics.elidedText(printable(text), Qt::ElideMiddle, right * (key ? 0.5 : 0.95));
        const QRectF place = next_place(shown, key ? 22 : 0);
        if (key) keys_.emplace_back(QPointF(place.left() - 13, place.center().y()), *key);
        texts_.push_back({shown, style_.font, key ? style_.colours.text : style_.colours.faint_text, place});
    }
    if (std::ranges::any_of(data.panels, &Panel::merges_marks)) {
        const QString text = "points on one mark";
        count_legend_ = {text, style_.font, style_.colours.text,
                         next_place(text, count_size(2, style_).width() + count_gap)};
    }
    return at.y() + row - top;
}

void Figure::paint(QPainter* painter, const QStyleOptionGraphicsItem*, QWidget*) {
    painter->fillRect(boundingRect(), style_.colours.background);
    painter->setRenderHint(QPainter::Antialiasing);
    const auto draw_text = [painter](const Text& text) {
        painter->setFont(text.font);
        painter->setPen(text.colour);
        painter->drawText(text.box, text_flags, text.text);
    };
    std::ranges::for_each(texts_, draw_text);
    for (const auto& [at, mark] : keys_) draw_marker(*painter, at, mark, style_.colours);
    if (count_legend_ && std::ranges::any_of(plots_, &Plot::shows_counts)) {
        draw_text(*count_legend_);
        QRectF key(QPointF(), count_size(2, style_));
        key.moveCenter({count_legend_->box.left() - count_gap - (key.width() / 2), count_legend_->box.center().y()});
        draw_count(*painter, key, 2, style_);
    }
}

}  // namespace spillway::gui
