#include "engine/source/launch_text.hpp"

#include <algorithm>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

using Locals = std::map<std::string, std::string>;

std::string_view text_at(Tokens tokens, std::size_t index) {
    return index < tokens.size() ? tokens[index].text : "";
}

bool is_triple(Tokens tokens, std::size_t index, std::string_view symbol) {
    return text_at(tokens, index) == symbol && text_at(tokens, index + 1) == symbol &&
           text_at(tokens, index + 2) == symbol;
}

std::string plain_expression(Tokens tokens) {
    std::string text = replace_all(spell(tokens), "std::", "");
    for (const char* axis : {"x", "y", "z"}) text = replace_all(text, fmt(".{}", axis), fmt("_{}", axis));
    for (const auto& [type, bytes] : {std::pair{"char", 1},
                                      {"short", 2},
                                      {"half", 2},
                                      {"__half", 2},
                                      {"int", 4},
                                      {"unsigned", 4},
                                      {"unsigned int", 4},
                                      {"uint", 4},
                                      {"uint32_t", 4},
                                      {"float", 4},
                                      {"long", 8},
                                      {"size_t", 8},
                                      {"int64_t", 8},
                                      {"uint64_t", 8},
                                      {"double", 8}}) {
        text = replace_all(text, fmt("sizeof({})", type), std::to_string(bytes));
        const char* in_its_place =
            std::string_view(type) == "float" || std::string_view(type) == "double" ? "1.0 * " : "";
        for (const std::string& cast : {fmt("static_cast<{}>", type), fmt("({})", type)})
            text = replace_all(text, cast, in_its_place);
    }
    return text;
}

/// The parts of a list, which commas outside brackets divide.
std::vector<Tokens> parts_of_list(Tokens tokens) {
    std::vector<Tokens> parts;
    std::size_t start = 0;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (tokens[i].kind == TokenKind::symbol && tokens[i].text.find_first_of("([{") == 0) {
            i = matching_bracket(tokens, i);
        } else if (tokens[i].text == ",") {
            parts.push_back(tokens.subspan(start, i - start));
            start = i + 1;
        }
    }
    if (start < tokens.size()) parts.push_back(tokens.subspan(start));
    return parts;
}

std::vector<std::string> expressions_in(Tokens list) {
    std::vector<std::string> expressions;
    for (const Tokens part : parts_of_list(list)) expressions.push_back(plain_expression(part));
    return expressions;
}

/// The sizes in "dim3(a, b)", "{a, b}" or "a".
std::vector<std::string> sizes_in(Tokens tokens, const Locals& locals) {
    if (const std::string name = spell(tokens); locals.contains(name + "_x")) {
        const auto size = [&](const char* axis) { return locals.contains(name + axis) ? name + axis : "1"; };
        return {size("_x"), size("_y"), size("_z")};
    }
    const std::size_t open = text_at(tokens, 0) == "dim3" ? 1 : 0;
    if ((open == 1 || text_at(tokens, 0) == "{") && matching_bracket(tokens, open) == tokens.size() - 1)
        return expressions_in(tokens.subspan(open + 1, tokens.size() - open - 2));
    return {plain_expression(tokens)};
}

void set_local(Locals& locals, const std::string& name, const std::string& value) {
    if (const auto [known, is_new] = locals.try_emplace(name, value); !is_new && known->second != value)
        known->second.clear();
}

/// Reads "a(1, 2), b = dim3(3), c".
void read_dim3s(Tokens declarators, Locals& locals) {
    for (const Tokens part : parts_of_list(declarators)) {
        if (part.size() < 3) continue;  // its members are set later
        const auto sizes =
            part[1].text == "=" ? sizes_in(part.subspan(2), locals) : expressions_in(part.subspan(2, part.size() - 3));
        for (std::size_t axis = 0; axis < 3; ++axis)
            set_local(locals, fmt("{}_{}", part[0].text, "xyz"[axis]), axis < sizes.size() ? sizes[axis] : "1");
    }
}

/// Up to the semicolon, or to the bracket that closes what the tokens are in.
Tokens rest_of_statement(Tokens tokens) {
    std::size_t end = 0;
    for (; end < tokens.size() && tokens[end].text.find_first_of(";)}") != 0; ++end)
        if (tokens[end].text.find_first_of("([{") == 0) end = matching_bracket(tokens, end);
    return tokens.first(std::min(end, tokens.size()));
}

Locals locals_in(Tokens tokens) {
    Locals locals;
    for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
        if (tokens[i].kind != TokenKind::word) continue;
        if (tokens[i].text == "dim3" && tokens[i + 1].kind == TokenKind::word) {
            const Tokens declarators = rest_of_statement(tokens.subspan(i + 1));
            read_dim3s(declarators, locals);
            i += declarators.size();
            continue;
        }
        const bool is_member = i >= 2 && tokens[i - 1].text == ".";
        const std::string name =
            is_member ? fmt("{}_{}", tokens[i - 2].text, tokens[i].text) : std::string(tokens[i].text);
        const std::string next = spell(tokens.subspan(i + 1, std::min<std::size_t>(3, tokens.size() - i - 1)));
        const bool is_changed = std::ranges::any_of(std::array{"++", "--", "+=", "-=", "*=", "/=", "<<=", ">>="},
                                                    [&](const char* sign) { return next.starts_with(sign); });
        if (is_changed || (i >= 2 && tokens[i - 1].text == "&" && tokens[i - 2].kind == TokenKind::symbol)) {
            locals[name].clear();
        } else if (tokens[i + 1].text == "=") {
            const auto values = expressions_in(rest_of_statement(tokens.subspan(i + 2)));
            set_local(locals, name, values.empty() ? "" : values.front());
        }
    }
    return locals;
}

/// Where the function starts that the token at `index` is in, or a few hundred lines before it.
std::size_t start_of_function(Tokens tokens, std::size_t index) {
    constexpr std::size_t most_tokens = 5000;
    const std::size_t limit = index - std::min(index, most_tokens);
    std::size_t start = limit;
    int closed = 0;
    for (std::size_t i = index; i > limit; --i) {
        if (tokens[i].text == "}") ++closed;
        if (tokens[i].text != "{" || std::exchange(closed, std::max(closed - 1, 0)) > 0) continue;
        if (tokens[i - 1].text == ")" || tokens[i - 1].text == "const") start = i;
    }
    return start;
}

std::optional<LaunchText> read_launch(Tokens tokens, std::size_t open) {
    const Tokens statement = rest_of_statement(tokens.subspan(open + 3));
    std::size_t close = 0;
    while (close < statement.size() && !(is_triple(statement, close, ">") && text_at(statement, close + 3) == "("))
        ++close;
    const auto configuration = parts_of_list(statement.first(close));
    const std::size_t end = matching_bracket(statement, close + 3);
    std::size_t name = open - 1;
    if (tokens[name].text == ">") name = matching_bracket(tokens.first(open), name) - 1;
    if (end == statement.size() || configuration.size() < 2 || name >= open || tokens[name].kind != TokenKind::word)
        return std::nullopt;

    const std::size_t start = start_of_function(tokens, open);
    LaunchText launch{.kernel = std::string(tokens[name].text),
                      .locals = locals_in(tokens.subspan(start, open - start))};
    // A parameter has no value here, whatever a constant of its name has elsewhere.
    if (const std::size_t last = start - (start > 1 && tokens[start - 1].text == "const" ? 2 : 1);
        start > 0 && tokens[last].text == ")")
        for (std::size_t i = matching_bracket(tokens.first(start), last) + 1; i < last; ++i)
            if (tokens[i].kind == TokenKind::word && tokens[i + 1].text.find_first_of(",)=") == 0 &&
                (tokens[i - 1].kind == TokenKind::word || tokens[i - 1].text == "&"))
                launch.locals[std::string(tokens[i].text)].clear();
    if (name + 3 <= open) launch.template_arguments = expressions_in(tokens.subspan(name + 2, open - name - 3));
    launch.grid = sizes_in(configuration[0], launch.locals);
    launch.block = sizes_in(configuration[1], launch.locals);
    if (configuration.size() > 2) launch.shared_bytes = plain_expression(configuration[2]);
    launch.arguments = expressions_in(statement.subspan(close + 4, end - close - 4));
    return launch;
}

}  // namespace

std::vector<LaunchText> read_launches(Tokens tokens) {
    constexpr std::size_t most_launches = 200;
    std::vector<LaunchText> launches;
    for (std::size_t i = 1, seen = 0; i < tokens.size() && seen < most_launches; ++i) {
        if (!is_triple(tokens, i, "<")) continue;
        ++seen;
        if (auto launch = read_launch(tokens, i)) launches.push_back(std::move(*launch));
    }
    return launches;
}

}  // namespace spillway
