#include "gui/charts/figure.hpp"

#include <QPainter>
#include <algorithm>

#include "gui/qt_text.hpp"

namespace spillway::gui {
namespace {

constexpr double margin = 8;
constexpr int text_flags = Qt::AlignLeft | Qt::AlignVCenter | Qt::TextWordWrap | Qt::TextDontClip;

/// Control characters have no glyph, and would make an SVG file invalid.
QString printable(const std::string& text) {
    return qs(text).simplified().removeIf(
        [](QChar c) { return c.category() == QChar::Other_Control || c.isNonCharacter(); });
}

struct LegendEntry {
    std::optional<Mark> key;
    std::string text;
};

std::vector<LegendEntry> legend_entries(const ChartData& data) {
    constexpr std::size_t most_series = 12;
    std::vector<LegendEntry> entries;
    for (std::size_t i = 0; i < std::min(data.series.size(), most_series); ++i)
        entries.push_back({Mark{.series = i}, data.series[i].empty() ? "no spills" : data.series[i]});
    if (data.series.size() > most_series)
        entries.push_back({{}, "and " + std::to_string(data.series.size() - most_series) + " more"});
    if (data.has(&Mark::spills)) entries.push_back({Mark{.spills = true}, "spills"});
    if (data.has(&Mark::is_wrong)) entries.push_back({Mark{.is_wrong = true}, "wrong output"});
    if (data.has(&Mark::is_best)) entries.push_back({Mark{.is_best = true}, "fastest"});
    if (data.panels.size() == 1) entries.push_back({{}, "labels: registers"});
    return entries;
}

}  // namespace

Figure::Figure(const ChartData& data, ChartStyle style, QSizeF size, Title title, const Zoom& zoom)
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
    top += add_legend(data, top) + 4;
    // On screen, the sentence above the chart stands for the title and says why there are no times.
    const bool says_why = title == Title::shown && !data.why_no_times.empty();
    const std::string footer = data.footer + (says_why ? ". " + data.why_no_times : "");
    const double bottom =
        size.height() - margin - add_paragraph(footer, small, style_.colours.faint_text, std::nullopt);
    const double width = (size.width() - margin) / static_cast<double>(data.panels.size());
    for (std::size_t i = 0; i < data.panels.size(); ++i) {
        const QRectF box((margin / 2) + (width * static_cast<double>(i)), top, width, std::max(bottom - top, 60.0));
        plots_.push_back(new Plot(data.panels[i], data.series.size(), style_, box,
                                  zoom.contains(i) ? std::optional(zoom.at(i)) : std::nullopt, this));
    }
}

double Figure::add_paragraph(const std::string& text, const QFont& font, const QColor& colour,
                             std::optional<double> top) {
    const double width = size_.width() - (2 * margin);
    const QFontMetricsF metrics(font);
    const QString shown = metrics.elidedText(printable(text), Qt::ElideRight, 2.5 * width);
    const double height = metrics.boundingRect(QRectF(0, 0, width, 1), text_flags, shown).height();
    texts_.push_back(
        {shown, font, colour, {margin, top.value_or(size_.height() - height - (margin / 2)), width, height}});
    return height;
}

double Figure::add_legend(const ChartData& data, double top) {
    const QFontMetricsF metrics(style_.font);
    const double row = metrics.height() + 6;
    QPointF at(margin, top);
    for (const auto& [key, text] : legend_entries(data)) {
        const QString shown = metrics.elidedText(printable(text), Qt::ElideMiddle, size_.width() / 2);
        const double indent = key ? 22 : 0;
        const double width = metrics.horizontalAdvance(shown) + 8;
        if (at.x() > margin && at.x() + indent + width > size_.width()) at = {margin, at.y() + row};
        if (key) keys_.emplace_back(at + QPointF(9, row / 2), *key);
        texts_.push_back({shown,
                          style_.font,
                          key ? style_.colours.text : style_.colours.faint_text,
                          {at.x() + indent, at.y(), width, row}});
        at.rx() += indent + width + 6;
    }
    return at.y() + row - top;
}

void Figure::paint(QPainter* painter, const QStyleOptionGraphicsItem*, QWidget*) {
    painter->fillRect(boundingRect(), style_.colours.background);
    painter->setRenderHint(QPainter::Antialiasing);
    for (const Text& text : texts_) {
        painter->setFont(text.font);
        painter->setPen(text.colour);
        painter->drawText(text.box, text_flags, text.text);
    }
    for (const auto& [at, mark] : keys_) draw_marker(*painter, at, mark, style_.colours);
}

}  // namespace spillway::gui
