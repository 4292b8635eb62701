#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spillway {

enum class TokenKind { word, number, literal, symbol, directive };

/// A piece of the text that was scanned, which must outlive it. A directive is one token, with its whole line.
struct Token {
    TokenKind kind = TokenKind::symbol;
    std::string_view text;
    int line = 1;
};

using Tokens = std::span<const Token>;

/// Splits C++ into tokens and drops the comments. Nothing is preprocessed, and any text is accepted.
[[nodiscard]] std::vector<Token> tokenize(std::string_view source);

/// The index of the bracket that pairs with the one at `index`, or `tokens.size()` if none does.
[[nodiscard]] std::size_t matching_bracket(Tokens tokens, std::size_t index);

/// The tokens as text, with a blank only where the source had something between them.
[[nodiscard]] std::string spell(Tokens tokens);

}  // namespace spillway
