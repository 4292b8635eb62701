#include "engine/ptx/statements.hpp"

#include <algorithm>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

bool is_name_char(char c) {
    return is_identifier_char(c) || c == '%' || c == '$';
}

std::size_t name_length(std::string_view text) {
    return std::ranges::find_if_not(text, is_name_char) - text.begin();
}

/// The length of the comment that `text` starts with; 0 if it starts with none.
std::size_t comment_length(std::string_view text) {
    if (text.starts_with("//")) return before(text, "\n").size();
    if (text.starts_with("/*")) return std::min(text.size(), before(text.substr(2), "*/").size() + 4);
    return 0;
}

/// Skips blanks, comments and the characters of `also`.
std::string_view skip(std::string_view text, std::string_view also = {}) {
    while (!text.empty()) {
        const bool is_blank = std::string_view(" \t\r\n").contains(text[0]) || also.contains(text[0]);
        const std::size_t length = is_blank ? 1 : comment_length(text);
        if (length == 0) break;
        text.remove_prefix(length);
    }
    return text;
}

/// The length up to the first `end` that is outside comments and, for a comma, outside brackets.
std::size_t length_until(std::string_view text, char end) {
    int depth = 0;
    std::size_t at = 0;
    while (at < text.size() && (text[at] != end || (end == ',' && depth > 0))) {
        if (text[at] == '(' || text[at] == '[' || text[at] == '{') ++depth;
        if (text[at] == ')' || text[at] == ']' || text[at] == '}') --depth;
        at += text[at] == '/' ? std::max<std::size_t>(1, comment_length(text.substr(at))) : 1;
    }
    return at;
}

void take_apart(Statement& statement) {
    std::string_view rest = statement.text;
    if (rest.starts_with('@')) {
        rest = skip(rest.substr(1));
        const std::size_t sign = rest.size() - skip(rest, "!").size();
        statement.guard = rest.substr(0, sign + name_length(rest.substr(sign)));
        rest = skip(rest.substr(statement.guard.size()));
    }
    const auto in_opcode = [](char c) { return is_identifier_char(c) || c == '.' || c == ':'; };
    statement.opcode = rest.substr(0, std::ranges::find_if_not(rest, in_opcode) - rest.begin());
    rest = skip(rest.substr(statement.opcode.size()));
    while (!rest.empty()) {
        const std::size_t length = length_until(rest, ',');
        statement.operands.push_back(trim(before(before(rest.substr(0, length), "//"), "/*")));
        rest = skip(rest.substr(std::min(length + 1, rest.size())));
    }
}

}  // namespace

std::string_view Statement::name() const {
    return opcode.substr(0, opcode.find('.'));
}

bool Statement::has(std::string_view modifier) const {
    for (auto dot = opcode.find('.'); dot != std::string_view::npos; dot = opcode.find('.', dot + 1)) {
        const auto rest = opcode.substr(dot + 1);
        if (!rest.starts_with(modifier)) continue;
        if (rest.size() == modifier.size() || !is_identifier_char(rest[modifier.size()])) return true;
    }
    return false;
}

std::string_view Statement::operand(std::size_t index) const {
    return index < operands.size() ? operands[index] : std::string_view();
}

std::string_view Statement::address(int skip) const {
    for (const auto candidate : operands)
        if (candidate.starts_with('[') && skip-- == 0) return trim(before(candidate.substr(1), "]"));
    return {};
}

std::vector<Statement> parse_statements(std::string_view body, int first_line) {
    std::vector<Statement> statements;
    auto counted = body.begin();
    int line = first_line;
    for (auto rest = skip(body, "{};"); !rest.empty(); rest = skip(rest, "{};")) {
        line += static_cast<int>(std::count(counted, rest.begin(), '\n'));
        counted = rest.begin();
        const std::size_t name = name_length(rest);
        if (const auto next = skip(rest.substr(name)); name > 0 && next.starts_with(':')) {
            statements.push_back({LineKind::label, rest.substr(0, name), line});
            rest = next.substr(1);
        } else if (rest.starts_with(".loc\t") || rest.starts_with(".loc ")) {  // it has no semicolon
            rest.remove_prefix(before(rest, "\n").size());
        } else {
            const auto kind = rest.starts_with('.') ? LineKind::directive : LineKind::instruction;
            statements.push_back({kind, rest.substr(0, length_until(rest, ';')), line});
            take_apart(statements.back());
            rest.remove_prefix(statements.back().text.size());
        }
    }
    return statements;
}

std::vector<std::string_view> names_in(std::string_view operand) {
    std::vector<std::string_view> names;
    for (std::size_t at = 0; at < operand.size(); ++at) {
        const auto word = operand.substr(at, name_length(operand.substr(at)));
        const bool is_modifier = at > 0 && operand[at - 1] == '.';
        if (!word.empty() && !is_modifier && (word[0] < '0' || word[0] > '9')) names.push_back(word);
        at += word.size();
    }
    return names;
}

}  // namespace spillway
