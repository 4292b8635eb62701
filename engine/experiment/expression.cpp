#include "engine/experiment/expression.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <ranges>

#include <muParser.h>

#include "engine/base/hash.hpp"
#include "engine/base/text.hpp"
#include "engine/source/tokens.hpp"

namespace spillway {
namespace {

constexpr std::size_t max_length = 2000;
constexpr int max_value_depth = 64;

/// A literal as C writes it, with any suffix, in a form that muparser reads.
std::string plain_number(std::string_view literal) {
    std::string text = replace_all(replace_all(lower_case(literal), "'", ""), "_", "");
    const bool is_hex = text.starts_with("0x");
    text.erase(text.find_last_not_of(is_hex ? "ul" : "ulf") + 1);
    if (const auto value = is_hex ? to_integer<std::uint64_t>(text.substr(2), 16) : std::nullopt)
        return std::to_string(*value);
    return text;
}

/// A whole number with any sign, brackets and suffix.
std::optional<long double> whole_literal(std::string_view text) {
    text = trim(text);
    while (text.starts_with('(') && text.ends_with(')')) text = trim(text.substr(1, text.size() - 2));
    const bool is_negative = text.starts_with('-');
    const auto digits = trim(text.substr(is_negative ? 1 : 0));
    if (digits.empty() || digits[0] < '0' || digits[0] > '9') return std::nullopt;
    return to_integer<std::uint64_t>(plain_number(digits)).transform([&](std::uint64_t size) {
        return is_negative ? -static_cast<long double>(size) : static_cast<long double>(size);
    });
}

bool is_too_long_for_a_double(const Token& token) {
    const auto whole = whole_literal(token.text);
    return whole && *whole != static_cast<double>(*whole);
}

bool asks_for_fractions(const Token& token) {
    if (token.kind == TokenKind::number) return plain_number(token.text).find_first_of(".e") != std::string::npos;
    return token.text == "ceil" || token.text == "floor" || token.text == "round";
}

double divide_as_in_c(double a, double b) {
    return a == std::trunc(a) && b == std::trunc(b) ? std::trunc(a / b) : a / b;
}

/// std::fmod takes most of a restriction's time.
double remainder_of(double a, double b) {
    const bool are_small_and_whole =
        std::abs(a) < 0x1p31 && b >= 1 && b < 0x1p31 && a == static_cast<int>(a) && b == static_cast<int>(b);
    return are_small_and_whole ? static_cast<int>(a) % static_cast<int>(b) : std::fmod(a, b);
}

/// Operators that muparser lacks get one-character names that `translate` lets no user write.
void add_functions(mu::Parser& parser) {
    parser.DefineOprt("$", divide_as_in_c, mu::prMUL_DIV);
    parser.DefineOprt("%", remainder_of, mu::prMUL_DIV);
    parser.DefineInfixOprt("!", [](double a) { return a == 0 ? 1.0 : 0.0; });
    parser.DefineOprt("#", [](double a, double b) { return a * std::exp2(b); }, mu::prCMP);
    parser.DefineOprt("~", [](double a, double b) { return std::floor(a / std::exp2(b)); }, mu::prCMP);
    parser.DefineFun("ceil", +[](double a) { return std::ceil(a); });
    parser.DefineFun("floor", +[](double a) { return std::floor(a); });
    parser.DefineFun("round", +[](double a) { return std::round(a); });
    parser.DefineFun("ceil_div", +[](double a, double b) { return std::ceil(a / b); });
    parser.DefineFun("floor_div", +[](double a, double b) { return std::floor(a / b); });
    parser.DefineFun("floor_mod", +[](double a, double b) { return a - (b * std::floor(a / b)); });
    parser.DefineFun("real_div", +[](double a, double b) { return a / b; });
    parser.DefineFun("pow", +[](double a, double b) { return std::pow(a, b); });
}

std::unexpected<Error> not_an_expression(std::string_view expression) {
    return bad_input(fmt("'{}' is not an expression. Check its operators, brackets and function names.", expression));
}

std::unexpected<Error> not_defined(const std::string& name, const std::vector<std::string>& known,
                                   std::string_view remedy) {
    const auto similar = name.size() > 2 ? nearest(name, known) : std::nullopt;
    return bad_input(fmt("'{}' is not defined. {}", name, similar ? fmt("Did you mean '{}'?", *similar) : remedy));
}

std::string as_literal(double value) {
    return std::abs(value) >= 0x1p53 && std::abs(value) <= 0x1p64 ? fmt("{:.0f}", value) : fmt("{}", value);
}

/// In C, 1 < T < 3 compares the result of the first comparison with 3, and so always holds. muparser does the same with
/// a shift that follows a comparison.
bool chains_comparisons(Tokens tokens) {
    std::vector<bool> has_compared{false};  // at each depth of brackets
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        const std::string_view token = tokens[i].text;
        const bool is_shift = (token == "<" || token == ">") && i + 1 < tokens.size() && tokens[i + 1].text == token;
        if (token == "(") {
            has_compared.push_back(false);
        } else if (token == ")") {
            if (has_compared.size() > 1) has_compared.pop_back();
        } else if (token.find_first_of("<>") == 0 || token == "==" || token == "!=") {
            if (has_compared.back()) return true;
            has_compared.back() = !is_shift;
            i += is_shift ? 1 : 0;
        } else if (token == "and" || token == "or" || token.find_first_of("&|?:,") == 0) {
            has_compared.back() = false;
        }
    }
    return false;
}

/// The expression in muparser's terms, with each name replaced by what `text_for` gives.
Result<std::string> translate(std::string_view expression,
                              const std::function<Result<std::string>(const std::string&)>& text_for,
                              Arithmetic arithmetic) {
    if (expression.size() > max_length)
        return bad_input(fmt("The expression is longer than the limit of {} characters. Name its parts in [values].",
                             format_number(max_length)));
    if (expression.contains("//") || expression.contains("/*"))
        return bad_input(fmt("'{}' is not an expression. For division write one '/'.", expression));
    const auto tokens = tokenize(expression);
    if (chains_comparisons(tokens))
        return bad_input(
            fmt("'{}' chains two comparisons, or a comparison and a shift. Use && or brackets, as in 1 < T && T < (1 "
                "<< 3).",
                expression));
    const bool truncates = arithmetic == Arithmetic::as_in_c && std::ranges::none_of(tokens, asks_for_fractions);
    std::string text;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        const std::string_view token = tokens[i].text;
        const std::string_view next = i + 1 < tokens.size() ? tokens[i + 1].text : "";
        if (token == "true" || token == "false") {
            text += token == "true" ? " 1 " : " 0 ";
        } else if (token == "and" || token == "or") {
            text += token == "and" ? " && " : " || ";
        } else if (tokens[i].kind == TokenKind::word && next == "(") {
            text += token;
        } else if (tokens[i].kind == TokenKind::word) {
            SPILLWAY_LET(value, text_for(std::string(token)));
            text += fmt(" ({}) ", value);
        } else if (tokens[i].kind == TokenKind::literal &&
                   (next == "==" || next == "!=" || text.ends_with("==") || text.ends_with("!="))) {
            text += fmt(" {} ", as_literal(number_for_word(token.substr(1, token.size() - 2))));
        } else if (tokens[i].kind == TokenKind::number) {
            text += fmt(" {} ", plain_number(token));
        } else if ((token == "<" || token == ">") && next == token) {
            text += token == "<" ? " # " : " ~ ";
            ++i;
        } else if (tokens[i].kind == TokenKind::symbol && token != "=" &&
                   token.find_first_of("$#~") == std::string::npos) {
            text += token == "/" && truncates ? " $ " : token;
        } else {
            return bad_input(fmt("'{}' is not allowed in an expression.", token));
        }
    }
    return text;
}

}  // namespace

Result<double> evaluate(std::string_view expression, const Lookup& lookup, Arithmetic arithmetic) {
    if (const auto whole = to_integer<std::int64_t>(trim(expression))) return static_cast<double>(*whole);
    SPILLWAY_LET(
        text,
        translate(expression, [&](const std::string& name) { return lookup(name).transform(as_literal); }, arithmetic));
    try {
        mu::Parser parser;
        add_functions(parser);
        parser.SetExpr(text);
        const double value = parser.Eval();
        if (parser.GetNumResults() != 1)
            return bad_input(
                fmt("'{}' is several values where one belongs. Write numbers without commas.", expression));
        if (!std::isfinite(value))
            return bad_input(fmt("'{}' has no finite value. Does it divide by zero?", expression));
        return value;
    } catch (const mu::ParserError&) {
        return not_an_expression(expression);
    }
}

/// Works each name out once.
struct Scope::Evaluation {
    const std::map<std::string, std::string>& expressions;
    Arithmetic arithmetic;
    std::map<std::string, std::optional<double>> values;  // none while it is being worked out
    int depth = 0;
    bool has_rounded_literal = false;

    Result<double> of(std::string_view expression) {
        has_rounded_literal |=
            expression.size() > 15 && std::ranges::any_of(tokenize(expression), is_too_long_for_a_double);
        return spillway::evaluate(expression, [this](const std::string& name) { return value_of(name); }, arithmetic);
    }

    Result<double> value_of(const std::string& name) {
        const auto expression = expressions.find(name);
        if (expression == expressions.end()) {
            if (name == "multiprocessors") return bad_input("'multiprocessors' has a value only where there is a GPU.");
            const auto keys = std::views::keys(expressions);
            return not_defined(name, {keys.begin(), keys.end()}, "Add it to [values].");
        }
        const auto [known, is_new] = values.try_emplace(name);
        if (known->second) return *known->second;
        if (depth == max_value_depth)
            return bad_input(
                fmt("Values are defined by one another deeper than the limit of {}, at '{}'.", max_value_depth, name));
        if (!is_new) return bad_input(fmt("'{}' is defined in terms of itself. Give it a number in [values].", name));
        ++depth;
        const Arithmetic outer = std::exchange(arithmetic, Arithmetic::as_in_c);  // a name has one value everywhere
        SPILLWAY_LET(value, of(expression->second));
        arithmetic = outer;
        --depth;
        return *(known->second = value);
    }
};

void Scope::define(const std::string& name, std::string expression) {
    expressions_[name] = std::move(expression);
}

Result<double> Scope::evaluate(std::string_view expression, Arithmetic arithmetic) const {
    return Evaluation{expressions_, arithmetic}.of(expression);
}

Result<long double> Scope::evaluate_whole(std::string_view expression) const {
    std::string_view named = trim(expression);
    for (int depth = 0; depth < max_value_depth && has(std::string(named)); ++depth)
        named = trim(expressions_.at(std::string(named)));
    if (const auto exact = whole_literal(named)) return *exact;

    Evaluation evaluation{expressions_, Arithmetic::as_in_c};
    std::feclearexcept(FE_INEXACT);
    SPILLWAY_LET(value, evaluation.of(expression));
    const bool is_past_exact = std::abs(value) >= 0x1p53 && std::abs(value) <= 0x1p64;
    if (evaluation.has_rounded_literal || (is_past_exact && std::fetestexcept(FE_INEXACT) != 0))
        return bad_input(
            fmt("'{}' cannot be worked out exactly, as it has whole numbers past 2^53. Write its value as one number.",
                expression));
    return std::floor(value);
}

double number_for_word(std::string_view word) {
    return static_cast<double>((hash_of(word) >> 14U) | (std::uint64_t{1} << 50U));
}

Result<Formula> Scope::compile(std::string_view expression, std::span<const FormulaVariable> variables) const {
    Formula formula;
    int names_left = 1000;
    const std::function<Result<std::string>(const std::string&)> text_for =
        [&](const std::string& name) -> Result<std::string> {
        if (const auto found = std::ranges::find(variables, name, &FormulaVariable::name); found != variables.end())
            return fmt("v{}", formula.variables.emplace_back(found - variables.begin()));
        if (--names_left < 0) return bad_input(fmt("'{}' is defined in terms of itself, or of too many names.", name));
        if (has(name)) return translate(expressions_.at(name), text_for, Arithmetic::as_in_c);
        std::vector<std::string> known;
        for (const FormulaVariable& variable : variables) known.push_back(variable.name);
        std::ranges::copy(std::views::keys(expressions_), std::back_inserter(known));
        return not_defined(name, known, "Vary it, define it, or add it to [values].");
    };
    SPILLWAY_LET(text, translate(expression, text_for, Arithmetic::as_in_c));
    try {
        const auto parser = std::make_shared<mu::Parser>();
        add_functions(*parser);
        for (const std::size_t index : formula.variables) parser->DefineVar(fmt("v{}", index), variables[index].value);
        parser->SetExpr(text);
        parser->Eval();
        if (parser->GetNumResults() != 1) return not_an_expression(expression);
        formula.evaluate = [parser] { return parser->Eval(); };
        return formula;
    } catch (const mu::ParserError&) {
        return not_an_expression(expression);
    }
}

}  // namespace spillway
