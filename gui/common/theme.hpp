#pragma once

#include <QColor>
#include <QFont>
#include <QPalette>

namespace spillway::gui {

enum class Theme { system, light, dark };

/// The gaps between things, in pixels.
namespace space {
inline constexpr int tight = 2;
inline constexpr int small = 4;
inline constexpr int medium = 8;
inline constexpr int large = 16;
}  // namespace space

enum class TextSize { body, lead, heading, title };
[[nodiscard]] QFont text_font(TextSize size);

void apply_theme(Theme theme);

/// The colours that mean something, for a light or a dark background.
struct Colours {
    bool is_dark = false;
    QColor background;
    QColor text;
    QColor faint_text;
    QColor grid;
    QColor accent;
    QColor error;
    QColor warning;  // also local memory
    QColor good;
    QColor selected_line;  // the background of a source line and its instructions
    QColor related_line;   // that of the lines which they were inlined into

    /// Told apart with the common colour blindnesses too.
    [[nodiscard]] QColor series(std::size_t index) const;
    /// Of a bar that is split by stall reason.
    [[nodiscard]] QColor bar_part(std::size_t index) const;
    /// The colour, made lighter or darker if text in it would be hard to read on a selected line.
    [[nodiscard]] QColor readable(QColor colour) const;
};

/// WCAG's level AA, for text.
inline constexpr double least_contrast = 4.5;
[[nodiscard]] double contrast_of(const QColor& a, const QColor& b);

[[nodiscard]] Colours colours_for(bool dark);
/// Those of the application's present palette.
[[nodiscard]] Colours colours();

[[nodiscard]] QColor with_alpha(QColor colour, int alpha);
[[nodiscard]] QFont code_font();

}  // namespace spillway::gui
