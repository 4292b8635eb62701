#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spillway {

/// Splits at blanks, minding quotes and backslashes. Nothing is expanded, and "" is an empty word.
[[nodiscard]] std::vector<std::string> shell_words(std::string_view command);

/// What a shell reads as this one word.
[[nodiscard]] std::string shell_quoted(std::string_view word);

}  // namespace spillway
