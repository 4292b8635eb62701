#include "engine/base/shell.hpp"

#include <algorithm>

#include "engine/base/text.hpp"

namespace spillway {

std::vector<std::string> shell_words(std::string_view command) {
    std::vector<std::string> words(1);
    char quote = 0;
    for (std::size_t i = 0; i < command.size(); ++i) {
        const char c = command[i];
        if (c == '\\' && quote != '\'' && i + 1 < command.size())
            words.back() += command[++i];
        else if (quote == 0 ? c == '"' || c == '\'' : c == quote)
            quote = quote == 0 ? c : '\0';
        else if (quote == 0 && (c == ' ' || c == '\t' || c == '\n'))
            words.emplace_back();
        else
            words.back() += c;
    }
    std::erase(words, "");
    return words;
}

std::string shell_quoted(std::string_view word) {
    const auto is_plain = [](char c) { return is_identifier_char(c) || std::string_view("-=.,+/@:").contains(c); };
    if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
    return "'" + replace_all(word, "'", "'\\''") + "'";
}

}  // namespace spillway
