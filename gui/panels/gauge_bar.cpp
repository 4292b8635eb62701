#include "gui/panels/gauge_bar.hpp"

#include <QBoxLayout>

#include "engine/base/text.hpp"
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

/// A line with the figure and a bar, and under it the hint.
class GaugeBar::View : public QLabel {
public:
    explicit View(const Gauge& gauge) {
        setObjectName(qs(gauge.name));
        setTextFormat(Qt::RichText);
        setAlignment(Qt::AlignLeft | Qt::AlignTop);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        setFixedHeight(QFontMetrics(text_font(TextSize::heading)).height() + fontMetrics().height() + space::tight);
    }

    void show_gauge(const Gauge& gauge, bool is_stale, const std::string& changed_from) {
        const Colours scheme = colours();
        gauge_ = gauge;
        colour_ = is_stale ? scheme.faint_text : gauge.is_alarming ? scheme.warning : scheme.accent;
        const QString large = QString("font-size:%1pt;font-weight:600").arg(text_font(TextSize::heading).pointSizeF());
        setText(span(gauge.name + (is_stale ? " (stale)" : ""), scheme.faint_text) + "&nbsp; " +
                span(gauge.value, colour_ == scheme.accent ? scheme.text : colour_, large) + "&nbsp; " +
                span(gauge.change, gauge.got_worse ? scheme.error : scheme.good));
        setAccessibleDescription(qs(gauge.hint));
        setToolTip(tool_tip(fmt("{}\n{}\nThe change is from {}.", gauge.hint, gauge.about, changed_from)));
        update();
    }

protected:
    void paintEvent(QPaintEvent* event) override {
        QLabel::paintEvent(event);
        QPainter painter(this);
        const int line = fontMetrics().height();
        const double left = std::max(0.55 * width(), sizeHint().width() + (1.0 * space::medium));
        const QRectF bar(left, ((height() - line) / 2.0) - 2, std::max(0.0, width() - left - space::large), 5);
        painter.fillRect(bar, with_alpha(colours().text, 35));
        painter.fillRect(QRectF(bar.topLeft(), QSizeF(bar.width() * std::min(gauge_.fill, 1.0), bar.height())),
                         colour_);
        for (double last = 0; const double step : gauge_.steps)
            if (bar.width() * (step - std::exchange(last, step)) > 3)
                painter.fillRect(QRectF(bar.left() + (bar.width() * step), bar.top(), 1.5, bar.height()),
                                 palette().window());
        const QRectF text(0, height() - line, width(), line);
        painter.setPen(colours().faint_text);
        painter.drawText(text,
                         fontMetrics().elidedText(qs(gauge_.hint), Qt::ElideRight, static_cast<int>(text.width())));
    }

private:
    Gauge gauge_;
    QColor colour_;
};

GaugeBar::GaugeBar(const Workbench& bench)
    : live_(bench.live), comparer_(bench.comparer), remarks_(plain_label("remarks")) {
    QWidget* gauges = row({});
    auto* layout = static_cast<QBoxLayout*>(gauges->layout());
    layout->setContentsMargins(space::medium, space::tight, space::medium, space::small);
    layout->setSpacing(space::large);
    for (const Gauge& gauge : gauges_of({}, {})) layout->addWidget(views_.emplace_back(new View(gauge)), 1);
    column(this, {gauges, remarks_});
    connect(&live_, &LiveBuild::changed, this, &GaugeBar::refresh);
    connect(&comparer_, &Comparer::changed, this, &GaugeBar::refresh);
    on_palette_change(*this, [this] { refresh(); });
    refresh();
}

void GaugeBar::refresh() {
    const bool is_pinned = comparer_.is_pinned();
    const auto gauges = gauges_of(live_.shown(), is_pinned ? comparer_.pinned() : live_.previous());
    for (const auto& [view, gauge] : std::views::zip(views_, gauges))
        view->show_gauge(gauge, !live_.why_stale().empty(), is_pinned ? "the pinned build" : "the previous build");
    show_text(*remarks_, qs(remarks_on(live_.shown())), colours().warning);
}

}  // namespace spillway::gui
