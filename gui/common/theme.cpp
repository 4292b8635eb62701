#include "gui/common/theme.hpp"

#include <QApplication>
#include <QFontDatabase>
#include <QPainter>
#include <QProxyStyle>
#include <QStyleHints>
#include <QStyleOption>
#include <QTabBar>
#include <array>

namespace spillway::gui {
namespace {

QPalette palette_for(bool dark) {
    const Colours scheme = colours_for(dark);
    QPalette palette(dark ? QColor(0x454A51) : QColor(0xF4F4F5), dark ? QColor(0x363A40) : QColor(0xEFF0F1));
    for (const auto role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, scheme.text);
        palette.setColor(QPalette::Disabled, role, with_alpha(scheme.text, 110));
    }
    palette.setColor(QPalette::Base, scheme.background);
    palette.setColor(QPalette::AlternateBase, dark ? QColor(0x272A2E) : QColor(0xF6F7F8));
    palette.setColor(QPalette::ToolTipBase, scheme.background);
    palette.setColor(QPalette::PlaceholderText, with_alpha(scheme.text, 120));
    palette.setColor(QPalette::Highlight, dark ? QColor(0x2F5F8F) : QColor(0x2C72B8));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, scheme.accent);
    return palette;
}

class Style : public QProxyStyle {
public:
    Style() : QProxyStyle("Fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        if (element == PE_IndicatorTabClose) return draw_cross(*option, *painter);
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        if (colours().is_dark && (element == PE_PanelMenu || element == PE_IndicatorCheckBox)) {
            painter->save();
            painter->setPen(colours().faint_text.darker(125));
            painter->setBrush(Qt::NoBrush);
            painter->drawRect(QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5));
            painter->restore();
        }
    }

    void drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override {
        const QRect box = option->rect;
        if (const auto* item = qstyleoption_cast<const QStyleOptionMenuItem*>(option);
            element == CE_MenuItem && item != nullptr && item->menuItemType == QStyleOptionMenuItem::Separator)
            return painter->fillRect(box.left() + 5, box.center().y(), box.width() - 10, 1,
                                     with_alpha(colours().text, 45));
        QProxyStyle::drawControl(element, option, painter, widget);
        if (const auto* tab = qstyleoption_cast<const QStyleOptionTab*>(option);
            element == CE_TabBarTabShape && tab != nullptr && tab->state.testFlag(State_Selected))
            painter->fillRect(box.left() + 1, tab->shape == QTabBar::RoundedSouth ? box.bottom() - 1 : box.top(),
                              box.width() - 2, 2, colours().accent);
    }

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* answer) const override {
        return hint == SH_DialogButtonBox_ButtonsHaveIcons ? 0 : QProxyStyle::styleHint(hint, option, widget, answer);
    }

private:
    /// Fusion's is a red button, on every tab.
    static void draw_cross(const QStyleOption& option, QPainter& painter) {
        const bool is_hovered = option.state.testFlag(State_Raised);
        const QPointF centre = QRectF(option.rect).center();
        painter.save();
        painter.setRenderHint(QPainter::Antialiasing);
        if (is_hovered) painter.fillRect(option.rect.adjusted(2, 2, -2, -2), with_alpha(colours().text, 40));
        painter.setPen(QPen(is_hovered ? colours().text : colours().faint_text, 1.4));
        for (const QPointF arm : {QPointF(3.5, 3.5), QPointF(3.5, -3.5)}) painter.drawLine(centre - arm, centre + arm);
        painter.restore();
    }
};

}  // namespace

void apply_style() {
    QApplication::setStyle(new Style);
}

void apply_theme(Theme theme) {
    const bool system_is_dark = QGuiApplication::styleHints()->colorScheme() == Qt::ColorScheme::Dark;
    QApplication::setPalette(palette_for(theme == Theme::system ? system_is_dark : theme == Theme::dark));
}

QColor Colours::series(std::size_t index) const {
    constexpr std::array<QRgb, 8> on_light{0x0072B2, 0xD55E00, 0x009E73, 0xAA4499,
                                           0x997700, 0x555555, 0x332288, 0x882255};
    constexpr std::array<QRgb, 8> on_dark{0x56B4E9, 0xF0904A, 0x3FCFA0, 0xDD99CC,
                                          0xE8D44D, 0xBBBBBB, 0x9988EE, 0xEE6677};
    return {(is_dark ? on_dark : on_light)[index % on_light.size()]};
}

QColor Colours::bar_part(std::size_t index) const {
    constexpr std::array<std::size_t, 6> from_series{2, 0, 1, 3, 4, 5};
    return series(from_series[index % from_series.size()]);
}

QColor Colours::tint(int source_line) const {
    return QColor::fromHsv(source_line * 137 % 360, 200, 230, is_dark ? 26 : 24);  // neighbours are far apart in hue
}

Colours colours_for(bool dark) {
    if (dark) return {true, 0x1F2226, 0xDDE0E4, 0x969CA4, 0x383C42, 0x56B4E9, 0xFF7B72, 0xF0A54A, 0x56D364};
    return {false, 0xFFFFFF, 0x1F2328, 0x646B73, 0xE2E5E9, 0x0072B2, 0xC62828, 0xA85400, 0x1A7F37};
}

Colours colours() {
    return colours_for(QApplication::palette().color(QPalette::Base).lightness() < 128);
}

QColor with_alpha(QColor colour, int alpha) {
    colour.setAlpha(alpha);
    return colour;
}

QFont text_font(TextSize size) {
    constexpr std::array scales{1.0, 1.12, 1.25, 2.0};
    QFont font = QApplication::font();
    font.setPointSizeF(font.pointSizeF() * scales.at(std::to_underlying(size)));
    font.setBold(size >= TextSize::heading);
    return font;
}

QFont code_font() {
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setFamilies({"Source Code Pro", "DejaVu Sans Mono", font.family()});
    font.setStyleHint(QFont::Monospace, QFont::PreferNoShaping);  // code has no ligatures, and shaping is slow
    font.setPointSizeF(QApplication::font().pointSizeF() + 0.5);
    return font;
}

}  // namespace spillway::gui
