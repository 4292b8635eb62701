#pragma once

#include <QString>
#include <filesystem>
#include <string>
#include <string_view>

namespace spillway::gui {

[[nodiscard]] inline QString qs(std::string_view text) {
    return QString::fromUtf8(text);
}

[[nodiscard]] inline std::filesystem::path to_path(const QString& path) {
    return path.toStdString();
}

/// A compiler can write megabytes about one template, and laying that out would stop the window.
[[nodiscard]] inline QString shortened(const QString& text, qsizetype longest = 600) {
    return text.size() > longest ? text.left(longest) + "\u2026" : text;
}

/// Qt guesses whether a tool tip is HTML, so one with the user's text in it is always made HTML, escaped.
[[nodiscard]] inline QString tool_tip(std::string_view text) {
    return text.empty() ? QString()
                        : "<p style='white-space:pre-wrap'>" + shortened(qs(text), 3000).toHtmlEscaped() + "</p>";
}

/// Control characters have no glyph, and would make an SVG file invalid.
[[nodiscard]] inline QString printable(std::string_view text) {
    return qs(text).simplified().removeIf(
        [](QChar c) { return c.category() == QChar::Other_Control || c.isNonCharacter(); });
}

}  // namespace spillway::gui
