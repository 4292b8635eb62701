#include "engine/source/tokens.hpp"

#include <algorithm>
#include <array>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

std::size_t through(std::string_view text, std::string_view end, std::size_t from) {
    const auto at = text.find(end, from);
    return at == std::string_view::npos ? text.size() : at + end.size();
}

/// To the end of the line, going on past each backslash that joins two.
std::size_t line_length(std::string_view text) {
    std::size_t end = text.find('\n');
    while (end != std::string_view::npos && text[end - 1] == '\\') end = text.find('\n', end + 1);
    return std::min(end, text.size());
}

std::size_t directive_length(std::string_view text) {
    const std::string_view line = text.substr(0, line_length(text));
    const std::size_t comment = line.rfind("/*");
    const bool runs_on = comment != std::string_view::npos && !line.substr(comment).contains("*/") &&
                         !line.substr(0, comment).contains("//") && !line.substr(comment).contains('"');
    return runs_on ? comment : line.size();
}

std::size_t literal_length(std::string_view text) {
    std::size_t end = 1;
    while (end < text.size() && text[end] != text[0] && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
    return std::min(end + (end < text.size() && text[end] == text[0] ? 1 : 0), text.size());
}

std::size_t number_length(std::string_view text) {
    std::size_t end = 1;
    const auto is_sign = [&] { return (text[end] == '+' || text[end] == '-') && (text[end - 1] | 0x20) == 'e'; };
    while (end < text.size() && (is_identifier_char(text[end]) || text[end] == '.' || text[end] == '\'' || is_sign()))
        ++end;
    return end;
}

std::size_t symbol_length(std::string_view text) {
    constexpr std::array pairs{"::", "->", "<=", ">=", "==", "!=", "+=", "-=", "*=", "/=", "&&", "||", "++", "--"};
    if (std::ranges::any_of(pairs, [&](const char* pair) { return text.starts_with(pair); })) return 2;
    std::size_t end = 1;
    while (end < text.size() && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) ++end;  // one character
    return end;
}

Token next_token(std::string_view text, bool starts_line) {
    const auto take = [&](TokenKind kind, std::size_t length) { return Token{kind, text.substr(0, length)}; };
    if (text[0] == '#' && starts_line) return take(TokenKind::directive, directive_length(text));
    if (text.starts_with("R\"")) {
        const std::string end = ")" + std::string(before(text.substr(2, 17), "(")) + "\"";
        return take(TokenKind::literal, through(text, end, 2));
    }
    if (text[0] == '"' || text[0] == '\'') return take(TokenKind::literal, literal_length(text));
    if (is_digit(text[0]) || (text.size() > 1 && text[0] == '.' && is_digit(text[1])))
        return take(TokenKind::number, number_length(text));
    if (!is_identifier_char(text[0])) return take(TokenKind::symbol, symbol_length(text));
    return take(TokenKind::word, std::ranges::find_if_not(text, is_identifier_char) - text.begin());
}

}  // namespace

std::vector<Token> tokenize(std::string_view source) {
    std::vector<Token> tokens;
    int line = 1;
    while (!source.empty()) {
        std::size_t length = 1;
        if (source.starts_with("//")) {
            length = line_length(source);
        } else if (source.starts_with("/*")) {
            length = through(source, "*/", 2);
        } else if (!std::string_view(" \t\r\n\f\v").contains(source[0])) {
            tokens.push_back(next_token(source, tokens.empty() || tokens.back().line < line));
            tokens.back().line = line;
            length = tokens.back().text.size();
        }
        line += static_cast<int>(std::ranges::count(source.substr(0, length), '\n'));
        source.remove_prefix(length);
    }
    return tokens;
}

std::size_t matching_bracket(Tokens tokens, std::size_t index) {
    constexpr std::string_view brackets = "()[]{}<>";
    if (index >= tokens.size() || tokens[index].text.size() != 1) return tokens.size();
    const std::size_t kind = brackets.find(tokens[index].text[0]);
    if (kind == std::string_view::npos) return tokens.size();
    const bool forward = kind % 2 == 0;
    const std::string_view partner = brackets.substr(forward ? kind + 1 : kind - 1, 1);
    int depth = 0;
    for (std::size_t i = index; i < tokens.size(); forward ? ++i : --i) {  // going back ends by wrapping around
        if (partner == ">" && tokens[i].text == "(") i = matching_bracket(tokens, i);  // may hold a comparison
        if (i == tokens.size()) break;
        if (tokens[i].text == tokens[index].text) ++depth;
        if (tokens[i].text == partner && --depth == 0) return i;
    }
    return tokens.size();
}

std::string spell(Tokens tokens) {
    std::string text;
    const char* previous_end = nullptr;
    for (const Token& token : tokens) {
        if (previous_end != nullptr && previous_end != token.text.data()) text += ' ';
        text += token.text;
        previous_end = token.text.data() + token.text.size();
    }
    return text;
}

}  // namespace spillway
