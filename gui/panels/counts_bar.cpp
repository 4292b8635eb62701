#include "gui/panels/counts_bar.hpp"

#include "gui/panels/counts.hpp"
#include "gui/qt_text.hpp"
#include "gui/theme.hpp"
#include "gui/widgets.hpp"

namespace spillway::gui {
namespace {

QString span(const std::string& text, const QColor& colour, const QString& style = {}) {
    return QString("<span style='color:%1;%2'>%3</span>").arg(colour.name(), style, qs(text).toHtmlEscaped());
}

}  // namespace

CountsBar::CountsBar(const Workbench& bench)
    : live_(bench.live), comparer_(bench.comparer), remarks_(plain_label("remarks")) {
    QWidget* figures = row({});
    figures->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    auto* layout = static_cast<QBoxLayout*>(figures->layout());
    layout->setContentsMargins(8, 3, 8, 3);
    layout->setSpacing(16);
    for (const Count& count : counts_of({}, {})) {
        QLabel* cell = cells_.emplace_back(new QLabel);
        cell->setObjectName(qs(count.name));
        cell->setTextFormat(Qt::RichText);
        layout->addWidget(cell, 1);
    }
    column(this, {figures, remarks_});
    connect(&live_, &LiveBuild::changed, this, &CountsBar::refresh);
    connect(&comparer_, &Comparer::changed, this, &CountsBar::refresh);
    on_palette_change(*this, [this] { refresh(); });
    refresh();
}

void CountsBar::refresh() {
    const Colours scheme = colours();
    const bool is_stale = !live_.why_stale().empty();
    const auto counts = counts_of(live_.shown(), comparer_.is_pinned() ? comparer_.baseline() : live_.previous());
    for (std::size_t i = 0; i < counts.size(); ++i) {
        const Count& count = counts[i];
        const QColor colour = is_stale ? scheme.faint_text : count.is_alarming ? scheme.warning : scheme.text;
        cells_[i]->setText(span(count.name + (is_stale && i == 0 ? " (stale)" : ""), scheme.faint_text) + "<br>" +
                           span(count.value, colour, "font-size:large;font-weight:600") + " " +
                           span(count.change, count.got_worse ? scheme.error : scheme.good));
        cells_[i]->setToolTip(
            tool_tip(count.about + (comparer_.is_pinned() ? "\nThe change is from the baseline." : "")));
    }
    show_text(*remarks_, qs(remarks_on(live_.shown())), scheme.warning);
}

}  // namespace spillway::gui
