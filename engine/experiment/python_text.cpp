#include "engine/experiment/python_text.hpp"

#include <algorithm>
#include <ranges>

#include "engine/base/text.hpp"
#include "engine/experiment/expression.hpp"
#include "engine/source/tokens.hpp"

namespace spillway {
namespace {

constexpr std::size_t most_values = 2000;
constexpr std::size_t longest_python = 20'000;
constexpr int deepest_python = 40;

std::unexpected<Error> unsupported(Tokens tokens) {
    return bad_input(fmt("'{}' is Python that Spillway does not translate.", replace_all(spell(tokens), "@", "//")));
}

bool is_enclosed(Tokens tokens, std::string_view bracket) {
    return !tokens.empty() && tokens.front().text == bracket && matching_bracket(tokens, 0) == tokens.size() - 1;
}

Tokens inside(Tokens tokens) {
    return tokens.subspan(1, tokens.size() - 2);
}

struct Split {
    std::vector<Tokens> parts;
    std::vector<std::string_view> separators;
};

/// At those separators that are outside brackets.
Split split_at(Tokens tokens, std::initializer_list<std::string_view> separators) {
    Split found;
    std::size_t start = 0;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (tokens[i].text == "(" || tokens[i].text == "[") {
            i = matching_bracket(tokens, i);
        } else if (std::ranges::contains(separators, tokens[i].text)) {
            found.parts.push_back(tokens.subspan(start, i - start));
            found.separators.push_back(tokens[i].text);
            start = i + 1;
        }
    }
    found.parts.push_back(tokens.subspan(start));
    return found;
}

Result<std::string> translated(Tokens tokens, int depth);

Result<std::vector<std::string>> each_translated(const std::vector<Tokens>& parts, int depth) {
    std::vector<std::string> texts;
    for (const Tokens part : parts) {
        SPILLWAY_LET(text, translated(part, depth + 1));
        if (text.size() > longest_python) return unsupported(part);  // nested chains double at each level
        texts.push_back(text);
    }
    return texts;
}

/// A number, a string, a name, a call or something in brackets.
Result<std::string> translated_operand(Tokens tokens, int depth) {
    constexpr auto functions = std::to_array<std::string_view>({"min", "max", "abs", "ceil", "floor"});
    const std::string_view first = tokens.front().text;
    if (tokens.size() == 1 && tokens[0].kind != TokenKind::symbol && first.find("__") != 0)
        return first == "True" ? "1" : first == "False" ? "0" : std::string(first);
    const bool is_call = std::ranges::contains(functions, first) && is_enclosed(tokens.subspan(1), "(");
    if (!is_call && !is_enclosed(tokens, "(")) return unsupported(tokens);
    SPILLWAY_LET(arguments, each_translated(split_at(inside(tokens.subspan(is_call ? 1 : 0)), {","}).parts, depth));
    if (!is_call && arguments.size() > 1) return unsupported(tokens);
    return fmt("{}({})", is_call ? first : "", join(arguments, ", "));
}

/// Python rounds a quotient down, and gives a remainder the divisor's sign.
Result<std::string> translated_product(const Split& factors, int depth) {
    SPILLWAY_LET(texts, each_translated(factors.parts, depth));
    std::string text = texts.front();
    for (std::size_t i = 1; i < texts.size(); ++i) {
        const std::string_view sign = factors.separators[i - 1];
        text = sign == "*" ? fmt("{} * {}", text, texts[i])
                           : fmt("{}({}, {})",
                                 sign == "/"   ? "real_div"
                                 : sign == "@" ? "floor_div"
                                               : "floor_mod",
                                 text, texts[i]);
    }
    return text;
}

/// A sign that follows an operator is part of its operand.
Split split_sum(Tokens tokens) {
    const Split pieces = split_at(tokens, {"+", "-"});
    Split sum{{pieces.parts.front()}};
    for (std::size_t i = 1; i < pieces.parts.size(); ++i) {
        Tokens& last = sum.parts.back();
        const bool follows_operand =
            !last.empty() && (last.back().kind != TokenKind::symbol || last.back().text == ")");
        if (follows_operand) {
            sum.parts.push_back(pieces.parts[i]);
            sum.separators.push_back(pieces.separators[i - 1]);
        } else {
            last = Tokens(last.data(), last.size() + 1 + pieces.parts[i].size());
        }
    }
    return sum;
}

/// Whether its value is always True or False.
bool is_condition(Tokens tokens) {
    while (is_enclosed(tokens, "(")) tokens = inside(tokens);
    if (const Split either = split_at(tokens, {"or", "and"}); either.parts.size() > 1)
        return std::ranges::all_of(either.parts, is_condition);
    return split_at(tokens, {"<", "<=", ">", ">=", "==", "!=", "in", "not"}).parts.size() > 1;
}

/// `and` and `or` give one of their operands, which need not be 0 or 1.
Result<std::string> translated_choice(const Split& either, int depth) {
    SPILLWAY_LET(texts, each_translated(either.parts, depth));
    const bool is_or = either.separators.front() == "or";
    if (std::ranges::all_of(either.parts, is_condition)) return join(texts, is_or ? " || " : " && ");
    std::string text = texts.back();
    for (const std::string& first : texts | std::views::reverse | std::views::drop(1))
        text = is_or ? fmt("(({0}) != 0 ? ({0}) : ({1}))", first, text) : fmt("(({}) != 0 ? ({}) : 0)", first, text);
    return text;
}

Result<std::string> translated(Tokens tokens, int depth) {
    if (tokens.empty() || depth > deepest_python) return unsupported(tokens);
    for (const char* word : {"or", "and"})
        if (const Split either = split_at(tokens, {word}); either.parts.size() > 1)
            return translated_choice(either, depth);
    if (tokens.front().text == "not")
        return translated(tokens.subspan(1), depth + 1).transform([](const std::string& text) {
            return fmt("!({})", text);
        });

    if (const Split sides = split_at(tokens, {"in"}); sides.parts.size() == 2 && !sides.parts[0].empty()) {
        const bool is_negated = sides.parts[0].back().text == "not";
        SPILLWAY_LET(item, translated(sides.parts[0].first(sides.parts[0].size() - (is_negated ? 1 : 0)), depth + 1));
        if (!is_enclosed(sides.parts[1], "[") && !is_enclosed(sides.parts[1], "(")) return unsupported(tokens);
        std::vector<Tokens> items = split_at(inside(sides.parts[1]), {","}).parts;
        if (items.back().empty()) items.pop_back();  // as in (0,)
        if (items.empty()) return is_negated ? "1" : "0";
        SPILLWAY_LET(choices, each_translated(items, depth));
        return fmt("{0}({1} == {2})", is_negated ? "!" : "", item, join(choices, fmt(" || {} == ", item)));
    }
    if (const Split chain = split_at(tokens, {"<", "<=", ">", ">=", "==", "!="}); chain.parts.size() > 1) {
        SPILLWAY_LET(texts, each_translated(chain.parts, depth));
        std::vector<std::string> pairs;
        for (std::size_t i = 1; i < texts.size(); ++i)
            pairs.push_back(fmt("{} {} {}", texts[i - 1], chain.separators[i - 1], texts[i]));
        return join(pairs, " && ");
    }
    if (const Split sum = split_sum(tokens); sum.parts.size() > 1) {
        SPILLWAY_LET(terms, each_translated(sum.parts, depth));
        std::string text = terms.front();
        for (std::size_t i = 1; i < terms.size(); ++i) text += fmt(" {} {}", sum.separators[i - 1], terms[i]);
        return text;
    }
    if (const Split factors = split_at(tokens, {"*", "/", "@", "%"}); factors.parts.size() > 1)
        return translated_product(factors, depth);
    if (const std::string_view sign = tokens.front().text; sign == "-" || sign == "+")
        return translated(tokens.subspan(1), depth + 1).transform([&](const std::string& text) {
            return sign == "+" ? text : fmt("(-{})", text);
        });
    if (const Split power = split_at(tokens, {"`"}); power.parts.size() > 1)
        return each_translated({power.parts[0], tokens.subspan(power.parts[0].size() + 1)}, depth)
            .transform([](const auto& texts) { return fmt("pow({}, {})", texts[0], texts[1]); });
    return translated_operand(tokens, depth);
}

/// A string stands for itself, and anything else must come to a number.
Result<std::string> value_of_python(Tokens tokens, const Scope& scope) {
    if (tokens.size() == 1 && tokens[0].kind == TokenKind::literal)
        return std::string(tokens[0].text.substr(1, tokens[0].text.size() - 2));
    if (tokens.size() == 1 && tokens[0].kind == TokenKind::number) return std::string(tokens[0].text);
    SPILLWAY_LET(expression, translated(tokens, 0));
    return scope.evaluate(expression).transform([](double number) { return fmt("{}", number); });
}

Result<std::vector<std::string>> values_of_range(Tokens tokens) {
    std::vector<std::int64_t> bounds;
    for (const Tokens part : split_at(inside(tokens.subspan(1)), {","}).parts) {
        const auto bound = to_integer(value_of_python(part, {}).value_or(""));
        if (!bound) return unsupported(tokens);
        bounds.push_back(*bound);
    }
    if (bounds.size() == 1) bounds.insert(bounds.begin(), 0);
    if (bounds.size() == 2) bounds.push_back(1);
    if (bounds.size() > 3 || bounds[2] <= 0) return unsupported(tokens);
    std::vector<std::string> values;
    for (std::int64_t value = bounds[0]; value < bounds[1] && values.size() <= most_values; value += bounds[2])
        values.push_back(std::to_string(value));
    return values;
}

Result<std::vector<std::string>> values_of(Tokens tokens, int depth) {
    std::vector<std::string> values;
    if (tokens.empty() || depth > deepest_python) return unsupported(tokens);
    if (const Split sum = split_at(tokens, {"+"}); sum.parts.size() > 1) {
        for (const Tokens part : sum.parts) {
            SPILLWAY_LET(more, values_of(part, depth + 1));
            if (values.size() <= most_values) values.insert(values.end(), more.begin(), more.end());
        }
        return values;
    }
    if (tokens[0].text == "list" && is_enclosed(tokens.subspan(1), "("))
        return values_of(inside(tokens.subspan(1)), depth + 1);
    if (tokens[0].text == "range" && is_enclosed(tokens.subspan(1), "(")) return values_of_range(tokens);
    if (!is_enclosed(tokens, "[") && !is_enclosed(tokens, "(")) return unsupported(tokens);

    const Split loop = split_at(inside(tokens), {"for", "in"});
    const bool is_comprehension = loop.parts.size() == 3 && loop.parts[1].size() == 1;
    SPILLWAY_LET(sources, is_comprehension ? values_of(loop.parts[2], depth + 1) : std::vector<std::string>(1));
    for (const std::string& source : sources)
        for (const Tokens item : split_at(is_comprehension ? loop.parts[0] : inside(tokens), {","}).parts) {
            if (item.empty() || values.size() > most_values) continue;
            Scope scope;
            if (is_comprehension) scope.define(std::string(loop.parts[1][0].text), source);
            SPILLWAY_LET(value, value_of_python(item, scope));
            values.push_back(value);
        }
    return values;
}

/// The tokeniser is C's, which would take `//` for a comment and has no `**`.
Result<std::string> with_single_signs(std::string_view expression) {
    if (expression.size() > longest_python || expression.find_first_of("@`#") != std::string_view::npos ||
        expression.contains("/*"))
        return bad_input(fmt("'{}' is Python that Spillway does not translate.", expression.substr(0, 200)));
    return replace_all(replace_all(replace_all(expression, "//", "@"), "**", "`"), "math.", "");
}

}  // namespace

Result<std::string> from_python(std::string_view expression) {
    SPILLWAY_LET(text, with_single_signs(expression));
    return translated(tokenize(text), 0);
}

Result<std::vector<std::string>> values_from_python(std::string_view expression) {
    SPILLWAY_LET(text, with_single_signs(expression));
    SPILLWAY_LET(values, values_of(tokenize(text), 0));
    if (values.empty() || values.size() > most_values)
        return bad_input(fmt("It must have from 1 to {} values.", format_number(most_values)));
    return std::move(values);
}

}  // namespace spillway
