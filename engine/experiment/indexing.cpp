#include "engine/experiment/indexing.hpp"

#include <algorithm>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

constexpr std::string_view axes = "xyz";

/// Makes members plain names, so that threadIdx.x is threadIdx_x, and drops the casts that an expression cannot hold.
std::string simplified(std::string_view body) {
    std::string text(body);
    for (std::size_t i = 1; i + 1 < text.size(); ++i)
        if (text[i] == '.' && is_identifier(text.substr(i - 1, 1)) && is_identifier(text.substr(i + 1, 1)))
            text[i] = '_';
    for (const char* type :
         {"size_t", "int", "unsigned", "unsigned int", "long", "long long", "int64_t", "uint64_t", "uint"})
        text = replace_all(replace_all(text, fmt("static_cast<{}>", type), ""), fmt("({})", type), "");
    return text;
}

}  // namespace

Indexing::Indexing(std::string_view body, const Scope& scope)
    : scope_(scope), text_(simplified(body)), tokens_(tokenize(text_)) {
    constexpr std::size_t max_assignments = 100;
    for (std::size_t i = 1; i + 1 < tokens_.size() && assignments_.size() < max_assignments; ++i) {
        const std::string name(tokens_[i - 1].text);
        if (tokens_[i].text == "=" && tokens_[i - 1].kind == TokenKind::word &&
            !std::ranges::contains(assignments_, name, &std::pair<std::string, std::string>::first))
            assignments_.emplace_back(name, expression_at(i + 1));
    }
}

std::string Indexing::expression_at(std::size_t start) const {
    constexpr auto ends = std::to_array<std::string_view>({";", ",", ")", "]", "&&", "||", "?"});
    std::size_t end = start;
    for (; end < tokens_.size() && !std::ranges::contains(ends, tokens_[end].text); ++end)
        if (tokens_[end].text == "(" || tokens_[end].text == "[") end = matching_bracket(tokens_, end);
    return spell(tokens().subspan(start, std::min(end, tokens_.size()) - start));
}

bool Indexing::mentions(std::string_view word) const {
    return std::ranges::contains(tokens_, word, &Token::text);
}

bool Indexing::is_multiplied(std::string_view word) const {
    return std::ranges::adjacent_find(tokens_, [&](const Token& a, const Token& b) {
               return (a.text == "*" && b.text == word) || (a.text == word && b.text == "*");
           }) != tokens_.end();
}

bool Indexing::is_bound(std::string_view word) const {
    return std::ranges::adjacent_find(tokens_, [&](const Token& a, const Token& b) {
               return (a.text == "<" || a.text == ">=") && b.text == word;
           }) != tokens_.end();
}

bool Indexing::loops_over(std::string_view word) const {
    for (std::size_t i = 0; i + 1 < tokens_.size(); ++i) {
        if (tokens_[i].text != "for") continue;
        const std::size_t close = matching_bracket(tokens_, i + 1);
        const std::string head = spell(tokens().subspan(i + 1, close - i - 1));
        if (head.contains("= 0;") && head.contains(fmt("< {};", word)) && !head.contains("gridDim")) return true;
    }
    return false;
}

Indexing::Values Indexing::trace(int axis, int block_index, const std::array<int, 3>& block) const {
    Values values{{"warpSize", 32}};
    for (int a = 0; a < 3; ++a) {
        values[fmt("threadIdx_{}", axes[a])] = 0;
        values[fmt("blockIdx_{}", axes[a])] = a == axis ? block_index : 0;
        values[fmt("blockDim_{}", axes[a])] = block[a];
        values[fmt("gridDim_{}", axes[a])] = 1024;
    }
    const Lookup lookup = [&](const std::string& name) -> Result<double> {
        if (values.contains(name)) return values[name];
        return scope_.has(name) ? scope_.evaluate(name) : bad_input("");
    };
    for (const auto& [name, expression] : assignments_)
        if (const auto value = evaluate(expression, lookup, Arithmetic::as_in_c)) values.emplace(name, *value);
    return values;
}

std::string Indexing::bound_of(const std::string& name) const {
    for (std::size_t i = 0; i + 2 < tokens_.size(); ++i) {
        if (tokens_[i].text != name || (tokens_[i + 1].text != "<" && tokens_[i + 1].text != ">=")) continue;
        std::string bound = expression_at(i + 2);
        const auto local = std::ranges::find(assignments_, bound, &std::pair<std::string, std::string>::first);
        if (local != assignments_.end()) bound = local->second;
        if (scope_.evaluate(bound).value_or(0) > 1 && !to_integer(bound)) return bound;
    }
    return {};
}

std::optional<Stride> Indexing::stride(int axis, const std::array<int, 3>& block, double limit) const {
    constexpr int blocks_apart = 4;  // an index may be divided by a few blocks' worth
    const Values first = trace(axis, 0, block);
    const Values later = trace(axis, blocks_apart, block);
    std::optional<Stride> widest;
    for (const auto& [name, expression] : assignments_) {
        if (!first.contains(name) || !later.contains(name)) continue;
        Stride stride{(later.at(name) - first.at(name)) / blocks_apart, bound_of(name)};
        if (stride.step < 1 || stride.step >= limit) continue;
        if (!stride.bound.empty()) return stride;
        if (!widest || stride.step > widest->step) widest = stride;
    }
    return widest;
}

}  // namespace spillway
