#include "engine/syntax/python_statements.hpp"

#include <algorithm>
#include <array>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

int bracket_step(char c) {
    return std::string_view("([{").contains(c) ? 1 : std::string_view(")]}").contains(c) ? -1 : 0;
}

std::vector<std::size_t> places_of_word(std::string_view text, std::string_view word) {
    std::vector<std::size_t> places;
    for (std::size_t at = 0; (at = text.find(word, at)) != std::string_view::npos; at += word.size())
        if ((at == 0 || !is_identifier_char(text[at - 1])) &&
            (at + word.size() == text.size() || !is_identifier_char(text[at + word.size()])))
            places.push_back(at);
    return places;
}

/// The last '=' outside brackets that assigns.
std::optional<std::size_t> assignment_sign(std::string_view statement) {
    std::optional<std::size_t> sign;
    int depth = 0;
    for (std::size_t i = 1; i < statement.size(); ++i) {
        depth += bracket_step(statement[i - 1]);
        const bool compares =
            statement.substr(i).starts_with("==") || statement[i - 1] == '=' || statement[i - 1] == '!' ||
            (std::string_view("<>").contains(statement[i - 1]) && (i < 2 || statement[i - 2] != statement[i - 1]));
        if (depth == 0 && statement[i] == '=' && !compares) sign = i;
    }
    return sign;
}

/// Whether the statement may give a value to, or change, the name that stands there. It errs towards yes.
bool may_change(std::string_view statement, std::size_t at, std::size_t length) {
    const std::string_view earlier = statement.substr(0, at);
    const std::string_view later = trim(statement.substr(at + length));
    const auto last = [&](std::string_view word) {
        const std::vector places = places_of_word(earlier, word);
        return places.empty() ? std::nullopt : std::optional(places.back());
    };
    return assignment_sign(statement) > at || later.starts_with(":=") || later.starts_with('.') ||
           last("for") > last("in") ||
           std::ranges::any_of(std::array{"def", "lambda", "import", "as", "del", "case"},
                               [&](const char* word) { return last(word).has_value(); });
}

}  // namespace

PythonStatements::PythonStatements(std::string_view script)
    : code_(python_code_of(script)), strings_(strings_in_python(script)) {
    for (const PythonString& string : strings_)
        code_.replace(string.start, string.stop() - string.start, string.stop() - string.start, '"');
    int depth = 0;
    for (std::size_t i = 0; i < code_.size(); ++i) {
        depth = std::max(0, depth + bracket_step(code_[i]));
        if (code_.compare(i, 2, "\\\n") == 0) code_.replace(i, 2, "  ");
        if (code_[i] == '\n' && depth > 0) code_[i] = ' ';
    }
}

std::vector<PythonString> PythonStatements::strings_in(std::string_view part) const {
    return {std::ranges::lower_bound(strings_, offset_of(part), {}, &PythonString::start),
            std::ranges::lower_bound(strings_, offset_of(part) + part.size(), {}, &PythonString::start)};
}

std::string_view PythonStatements::statement_at(std::size_t offset) const {
    return before(std::string_view(code_).substr(code_.rfind('\n', offset) + 1), "\n");
}

std::string_view PythonStatements::value_of(std::string_view expression) const {
    if (!is_identifier(expression)) return expression;
    std::optional<std::string_view> value;
    for (const std::size_t at : places_of_word(code_, expression)) {
        const std::string_view statement = statement_at(at);
        if (!may_change(statement, at - offset_of(statement), expression.size())) continue;
        const auto sign = assignment_sign(statement);
        if (value || !sign || trim(statement.substr(0, *sign)) != expression) return expression;
        value = trim(statement.substr(*sign + 1));
    }
    return value.value_or(expression);
}

std::vector<std::string_view> PythonStatements::items_at(std::size_t bracket) const {
    std::vector<std::string_view> items;
    int depth = 1;
    for (std::size_t start = bracket + 1, i = start; i < code_.size() && depth > 0; ++i) {
        depth += bracket_step(code_[i]);
        if (depth > 1 || (depth == 1 && code_[i] != ',')) continue;
        if (const auto item = trim(std::string_view(code_).substr(start, i - start)); !item.empty())
            items.push_back(item);
        start = i + 1;
    }
    return items;
}

}  // namespace spillway
