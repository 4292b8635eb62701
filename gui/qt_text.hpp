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

/// Qt guesses whether a tool tip is HTML, so one with the user's text in it is always made HTML, escaped.
[[nodiscard]] inline QString tool_tip(std::string_view text) {
    return text.empty() ? QString() : "<p style='white-space:pre-wrap'>" + qs(text).toHtmlEscaped() + "</p>";
}

}  // namespace spillway::gui
