#include "engine/source/location.hpp"

#include "engine/base/text.hpp"

namespace spillway {

std::string to_string(const Location& location) {
    if (!location.is_known()) return {};
    if (location.header.empty()) return std::to_string(location.source_line);
    return fmt("{}:{}", fs::path(location.header).filename().string(), location.header_line);
}

std::string describe(const Location& location) {
    return (location.header.empty() ? "line " : "") + to_string(location);
}

std::string_view SourceTexts::of(const std::string& header) {
    if (header.empty()) return source_.text;
    const auto [entry, is_new] = headers_.try_emplace(header);
    if (is_new) entry->second = header_text(source_, header).value_or("");
    return entry->second;
}

std::string SourceTexts::line_at(const Location& location) {
    return line_of(of(location.header), location.line());
}

}  // namespace spillway
