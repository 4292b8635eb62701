#pragma once

#include <compare>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/source/outline.hpp"

namespace spillway {

/// The file and line that some code came from.
struct Location {
    int source_line = 0;  // in the compiled file itself: the line, or the call that leads into the header; 0 for none
    std::string header;   // its real path; empty if the code is in the compiled file
    int header_line = 0;

    [[nodiscard]] int line() const { return header.empty() ? source_line : header_line; }
    [[nodiscard]] bool is_known() const { return line() > 0; }
    /// The line that answers for it in a header, or for "" in the compiled file; 0 if none does.
    [[nodiscard]] int line_in(std::string_view file) const {
        return file.empty() ? source_line : file == header ? header_line : 0;
    }
    [[nodiscard]] bool is_same_line(const Location& other) const {
        return line() == other.line() && header == other.header;
    }
    [[nodiscard]] fs::path file(const fs::path& source) const { return header.empty() ? source : fs::path(header); }
    auto operator<=>(const Location&) const = default;
};

/// "12" or "math.cuh:12"; empty if it is not known.
[[nodiscard]] std::string to_string(const Location& location);
/// "line 12" or "math.cuh:12".
[[nodiscard]] std::string describe(const Location& location);

/// The text of a source and of its headers, each of which is read when it is first asked for.
class SourceTexts {
public:
    explicit SourceTexts(const Source& source) : source_(source) {}

    /// Of a header, or for "" of the source. Empty if it cannot be read.
    [[nodiscard]] std::string_view of(const std::string& header);
    /// Without its indent.
    [[nodiscard]] std::string line_at(const Location& location);

private:
    const Source& source_;
    std::map<std::string, std::string> headers_;
};

}  // namespace spillway
