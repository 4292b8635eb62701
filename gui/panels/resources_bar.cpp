#include "gui/panels/resources_bar.hpp"

#include "engine/report/resources.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"

namespace spillway::gui {
namespace {

QString span(const std::string& text, const QColor& colour, const QString& style = {}) {
    return QString("<span style='color:%1;%2'>%3</span>").arg(colour.name(), style, qs(text).toHtmlEscaped());
}

}  // namespace

ResourcesBar::ResourcesBar(const Workbench& bench)
    : live_(bench.live), comparer_(bench.comparer), remarks_(plain_label("remarks")) {
    QWidget* figures = row({});
    figures->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    auto* layout = static_cast<QBoxLayout*>(figures->layout());
    layout->setContentsMargins(8, 3, 8, 3);
    layout->setSpacing(16);
    for (const ResourceFigure& shown : figures_of({}, {})) {
        QLabel* cell = cells_.emplace_back(new QLabel);
        cell->setObjectName(qs(shown.name));
        cell->setTextFormat(Qt::RichText);
        layout->addWidget(cell, 1);
    }
    column(this, {figures, remarks_});
    connect(&live_, &LiveBuild::changed, this, &ResourcesBar::refresh);
    connect(&comparer_, &Comparer::changed, this, &ResourcesBar::refresh);
    on_palette_change(*this, [this] { refresh(); });
    refresh();
}

void ResourcesBar::refresh() {
    const Colours scheme = colours();
    const bool is_stale = !live_.why_stale().empty();
    const auto all_shown = figures_of(live_.shown(), comparer_.is_pinned() ? comparer_.pinned() : live_.previous());
    for (std::size_t i = 0; i < all_shown.size(); ++i) {
        const ResourceFigure& shown = all_shown[i];
        const QColor colour = is_stale ? scheme.faint_text : shown.is_alarming ? scheme.warning : scheme.text;
        cells_[i]->setText(span(shown.name + (is_stale && i == 0 ? " (stale)" : ""), scheme.faint_text) + "<br>" +
                           span(shown.value, colour, "font-size:large;font-weight:600") + " " +
                           span(shown.change, shown.got_worse ? scheme.error : scheme.good));
        cells_[i]->setToolTip(
            tool_tip(shown.about + (comparer_.is_pinned() ? "\nThe change is from the pinned build." : "")));
    }
    show_text(*remarks_, qs(remarks_on(live_.shown())), scheme.warning);
}

}  // namespace spillway::gui
