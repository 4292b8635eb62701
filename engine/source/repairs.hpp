#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spillway {

/// Damage that a web page or a word processor did to pasted code.
struct Repair {
    int line = 0;
    std::size_t offset = 0;  // in bytes
    std::size_t length = 0;
    std::string replacement;
    std::string problem;
};

/// In the order of the text. Comments, string literals and the prose of a forum post are left alone.
[[nodiscard]] std::vector<Repair> find_repairs(std::string_view text);

[[nodiscard]] std::string repaired(std::string_view text);

}  // namespace spillway
