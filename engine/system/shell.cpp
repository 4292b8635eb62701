#include "engine/system/shell.hpp"

#include <algorithm>
#include <utility>

#include "engine/base/text.hpp"

namespace spillway {

std::vector<std::string> shell_words(std::string_view command) {
    std::vector<std::string> words;
    bool is_in_word = false;
    char quote = 0;
    for (std::size_t i = 0; i < command.size(); ++i) {
        const char c = command[i];
        const bool was_in_word = std::exchange(is_in_word, quote != 0 || !std::string_view(" \t\r\n").contains(c));
        if (!is_in_word) continue;
        if (!was_in_word) words.emplace_back();
        const bool escapes = c == '\\' && i + 1 < command.size() &&
                             (quote == 0 || (quote == '"' && std::string_view("\"\\$`").contains(command[i + 1])));
        if (escapes)
            words.back() += command[++i];
        else if (quote == 0 ? c == '"' || c == '\'' : c == quote)
            quote = quote == 0 ? c : '\0';
        else
            words.back() += c;
    }
    return words;
}

std::string shell_quoted(std::string_view word) {
    const auto is_plain = [](char c) { return is_identifier_char(c) || std::string_view("-=.,+/@:").contains(c); };
    if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
    return "'" + replace_all(word, "'", "'\\''") + "'";
}

}  // namespace spillway
