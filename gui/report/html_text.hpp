#pragma once

#include <set>
#include <string>
#include <string_view>

namespace spillway::gui {

/// Safe in an element and in a quoted attribute. Control characters, and bytes that are not UTF-8, become U+FFFD.
[[nodiscard]] std::string html_text(std::string_view text);

/// A `pre` element with colours and numbered lines. Line 12 has the id "L12".
[[nodiscard]] std::string html_source(std::string_view source, const std::set<int>& marked_lines);

}  // namespace spillway::gui
