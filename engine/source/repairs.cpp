#include "engine/source/repairs.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <ranges>

#include "engine/base/text.hpp"
#include "engine/source/forum_post.hpp"
#include "engine/source/tokens.hpp"

namespace spillway {
namespace {

struct Lookalike {
    std::string_view character;
    std::string_view plain;
    std::string_view name;
};

constexpr auto lookalikes = std::to_array<Lookalike>({
    {"\u201C", "\"", "A curly quote"},
    {"\u201D", "\"", "A curly quote"},
    {"\u2018", "'", "A curly quote"},
    {"\u2019", "'", "A curly quote"},
    {"\u00A0", " ", "A no-break space"},
    {"\u202F", " ", "A no-break space"},
    {"\u3000", " ", "A wide space"},
    {"\u200B", "", "An invisible space"},
    {"\uFEFF", "", "An invisible space"},
    {"\u2013", "-", "A dash"},
    {"\u2212", "-", "A typographic minus"},
});

bool starts_a_type(std::string_view word) {
    constexpr std::array<std::string_view, 18> words{"void",     "float",  "double", "int",    "unsigned", "char",
                                                     "short",    "long",   "bool",   "inline", "static",   "const",
                                                     "volatile", "struct", "uint",   "half",   "T",        "size_t"};
    return std::ranges::contains(words, word);
}

/// The CUDA keyword that `tokens[i]` was before Markdown took its underscores for emphasis.
std::optional<std::string> lost_keyword(Tokens tokens, std::size_t i) {
    std::string_view word = tokens[i].text;
    constexpr std::array<std::string_view, 3> barriers{"syncthreads", "syncwarp", "threadfence"};
    if (std::ranges::contains(barriers, word) && i > 0 && i + 1 < tokens.size() && tokens[i + 1].text == "(" &&
        std::string_view(";{})").contains(tokens[i - 1].text))
        return fmt("__{}", word);
    if (word.size() > 2 && word.starts_with('_') && word.ends_with('_')) word = word.substr(1, word.size() - 2);
    constexpr std::array<std::string_view, 5> specifiers{"global", "device", "host", "shared", "constant"};
    if (!std::ranges::contains(specifiers, word) || i + 1 == tokens.size()) return std::nullopt;
    const std::string_view next = tokens[i + 1].text;
    const bool two_words_follow = tokens[i + 1].kind == TokenKind::word && i + 2 < tokens.size() &&
                                  tokens[i + 2].kind == TokenKind::word && !tokens[i + 2].text.starts_with("__");
    if (!starts_a_type(next) && !two_words_follow) return std::nullopt;
    return fmt("__{}__", word);
}

void scan(std::string_view whole, std::string_view part, int first_line, std::vector<Repair>& repairs) {
    const auto tokens = tokenize(part);
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        const Token& token = tokens[i];
        const int line = first_line + token.line - 1;
        const auto offset = static_cast<std::size_t>(token.text.data() - whole.data());
        const auto* lookalike = std::ranges::find(lookalikes, token.text, &Lookalike::character);
        if (token.kind == TokenKind::directive) {
            if (part.data() == whole.data()) scan(whole, token.text.substr(1), line, repairs);
        } else if (lookalike != lookalikes.end()) {
            repairs.push_back({line, offset, token.text.size(), std::string(lookalike->plain),
                               fmt("{} is in the code.", lookalike->name)});
        } else if (const auto keyword = lost_keyword(tokens, i)) {
            repairs.push_back({line, offset, token.text.size(), *keyword,
                               fmt("'{}' has lost its underscores: it should be {}.", token.text, *keyword)});
        }
    }
}

}  // namespace

std::vector<Repair> find_repairs(std::string_view text) {
    std::vector<Repair> repairs;
    const std::string code = with_prose_blanked(text);
    scan(code, code, 1, repairs);
    return repairs;
}

std::string repaired(std::string_view text) {
    std::string result(text);
    for (int pass = 0; pass < 2; ++pass) {  // a no-break space can hide the keyword before it
        const auto repairs = find_repairs(result);
        for (const Repair& repair : std::views::reverse(repairs))
            result.replace(repair.offset, repair.length, repair.replacement);
    }
    return result;
}

}  // namespace spillway
