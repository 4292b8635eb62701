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

/// As WCAG defines it.
double luminance_of(const QColor& colour) {
    const auto linear = [](double part) {
        return part <= 0.04045 ? part / 12.92 : std::pow((part + 0.055) / 1.055, 2.4);
    };
    return (0.2126 * linear(colour.redF())) + (0.7152 * linear(colour.greenF())) + (0.0722 * linear(colour.blueF()));
}

QPalette palette_for(bool dark) {
    const Colours scheme = colours_for(dark);
    QPalette palette(dark ? QColor(0x31353C) : QColor(Qt::white), dark ? QColor(0x25282D) : QColor(0xF3F4F6));
    for (const auto role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText, QPalette::ToolTipText,
                            QPalette::HighlightedText}) {
        palette.setColor(role, scheme.text);
        palette.setColor(QPalette::Disabled, role, with_alpha(scheme.text, 110));
    }
    palette.setColor(QPalette::Base, scheme.background);
    palette.setColor(QPalette::AlternateBase, dark ? QColor(0x212429) : QColor(0xF8F9FA));
    palette.setColor(QPalette::ToolTipBase, scheme.background);
    palette.setColor(QPalette::PlaceholderText, scheme.faint_text);
    palette.setColor(QPalette::Highlight, dark ? QColor(0x2B4A68) : QColor(0xC8E0F5));
    palette.setColor(QPalette::Link, scheme.accent);
    return palette;
}

}  // namespace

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

QColor Colours::readable(QColor colour) const {
    while (contrast_of(colour, selected_line) < least_contrast)
        colour = QColor::fromHslF(colour.hslHueF(), colour.hslSaturationF(),
                                  std::clamp(colour.lightnessF() + (is_dark ? 0.02F : -0.02F), 0.0F, 1.0F));
    return colour;
}

double contrast_of(const QColor& a, const QColor& b) {
    const auto [darker, lighter] = std::minmax({luminance_of(a), luminance_of(b)});
    return (lighter + 0.05) / (darker + 0.05);
}

Colours colours_for(bool dark) {
    if (dark)
        return {true,     0x1B1E22, 0xDFE2E6, 0xA0A7B0, 0x363B42, 0x56B4E9,
                0xFF857C, 0xF0A54A, 0x56D364, 0x223649, 0x1F2A35};
    return {false, 0xFFFFFF, 0x1F2328, 0x5A616A, 0xDFE2E6, 0x0068A5, 0xBE2020, 0x9C4D00, 0x14722F, 0xDCECF9, 0xEEF6FC};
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
