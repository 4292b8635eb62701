#pragma once

#include <string_view>
#include <vector>

namespace spillway {

/// One string literal of a Python script.
struct PythonString {
    std::size_t start = 0;  // of its prefix or quote
    std::size_t begin = 0;  // of what stands between the quotes
    std::size_t end = 0;
    std::string_view quote;
    bool is_raw = false;
    bool is_formatted = false;  // an f-string

    [[nodiscard]] std::size_t stop() const { return end + quote.size(); }
};

/// Those that are closed, in their order.
[[nodiscard]] std::vector<PythonString> strings_in_python(std::string_view script);

/// The script with blanks in place of its comments and its strings.
[[nodiscard]] std::string python_code_of(std::string_view script);

}  // namespace spillway
