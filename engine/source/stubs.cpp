#include "engine/source/stubs.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "engine/base/text.hpp"
#include "engine/source/tokens.hpp"

namespace spillway {
namespace {

constexpr std::string_view stub_mark = "// STUB for ";

/// The places where a text has one name.
class NameUses {
public:
    NameUses(Tokens tokens, std::string_view name) : tokens_(tokens) {
        for (std::size_t i = 0; i < tokens.size(); ++i)
            if (tokens[i].text == name) places_.push_back(i);
    }

    [[nodiscard]] bool is_followed_by(std::string_view text) const {
        return std::ranges::any_of(places_, [&](std::size_t i) { return at(i + 1) == text; });
    }

    /// As a function, a type or a variable.
    [[nodiscard]] bool is_declared() const {
        return std::ranges::any_of(places_, [&](std::size_t i) {
            constexpr auto not_types =
                std::to_array<std::string_view>({"return", "else", "case", "do", "sizeof", "new"});
            return is_word(i - 1) && !std::ranges::contains(not_types, at(i - 1)) && !declared_name(i);
        });
    }

    /// The variables that are declared with it as their type.
    [[nodiscard]] std::set<std::string_view> variables() const {
        std::set<std::string_view> names;
        for (const std::size_t i : places_)
            if (const auto name = declared_name(i)) names.insert(at(*name));
        return names;
    }

    /// The vector type in "float3 v = name(...)"; empty if there is no such use.
    [[nodiscard]] std::string_view vector_result() const {
        for (const std::size_t i : places_)
            if (const auto type = at(i - 3);
                at(i - 1) == "=" && is_word(i - 3) && std::string_view("234").contains(type.back()))
                return type;
        return {};
    }

    [[nodiscard]] bool is_cast_to() const {
        return std::ranges::any_of(places_, [&](std::size_t i) {
            return at(i - 1) == "(" &&
                   ((at(i + 1) == "*" && at(i + 2) == ")") || (at(i + 1) == ")" && !is_word(i - 2) && is_word(i + 2)));
        });
    }

private:
    [[nodiscard]] std::string_view at(std::size_t i) const { return i < tokens_.size() ? tokens_[i].text : ""; }
    [[nodiscard]] bool is_word(std::size_t i) const { return i < tokens_.size() && tokens_[i].kind == TokenKind::word; }

    [[nodiscard]] std::optional<std::size_t> declared_name(std::size_t type) const {
        if (is_word(type + 1)) return type + 1;
        if ((at(type + 1) != "*" && at(type + 1) != "&") || !is_word(type + 2)) return std::nullopt;
        // "N * i" is a product, but where a declaration can start: in a statement or among a function's parameters.
        const std::string_view before = at(type - 1);
        const bool starts_statement = before.empty() || before == ";" || before == "{" || before == "}" ||
                                      before == "const" || before.starts_with("__");
        const auto earlier = tokens_.first(type);
        const bool is_in_function =
            std::ranges::count(earlier, "{", &Token::text) > std::ranges::count(earlier, "}", &Token::text);
        if (!starts_statement && (is_in_function || (before != "(" && before != ","))) return std::nullopt;
        return type + (at(type + 2).starts_with("__restrict") ? 3 : 2);
    }

    Tokens tokens_;
    std::vector<std::size_t> places_;
};

/// With a type for each: a pointer if it is indexed, and an integer if it is in an index.
std::map<std::string_view, std::string_view> members_used(Tokens tokens, const std::set<std::string_view>& variables) {
    std::map<std::string_view, std::string_view> members;
    int index_depth = 0;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        if (tokens[i].text == "[") ++index_depth;
        if (tokens[i].text == "]") --index_depth;
        if (!variables.contains(tokens[i].text)) continue;
        std::size_t next = i + 1;
        while (next < tokens.size() && tokens[next].text == "[") next = matching_bracket(tokens, next) + 1;
        if (next + 1 < tokens.size() && tokens[next].text == "-" && tokens[next + 1].text == ">")
            ++next;
        else if (next >= tokens.size() || (tokens[next].text != "." && tokens[next].text != "->"))
            continue;
        if (next + 2 >= tokens.size()) continue;
        std::string_view& type = members.try_emplace(tokens[next + 1].text, "float").first->second;
        if (tokens[next + 2].text == "[")
            type = "float*";
        else if (index_depth > 0 && type == "float")
            type = "int";
    }
    return members;
}

std::string type_stub(Tokens tokens, const std::string& name, const std::set<std::string_view>& variables) {
    std::string members;
    for (const auto& [member, type] : members_used(tokens, variables)) members += fmt("{} {}; ", type, member);
    if (!members.empty()) return fmt("struct {} {{ {}}};", name, members);
    const std::string lower = lower_case(name);
    for (const auto& [part, type] : {std::pair{"uchar", "unsigned char"},
                                     {"byte", "unsigned char"},
                                     {"ushort", "unsigned short"},
                                     {"ulong", "unsigned long"},
                                     {"uint", "unsigned"},
                                     {"u32", "unsigned"},
                                     {"key", "unsigned"},
                                     {"int", "int"},
                                     {"index", "int"},
                                     {"idx", "int"},
                                     {"size", "int"}})
        if (lower.contains(part)) return fmt("typedef {} {};", type, name);
    return fmt("typedef float {};", name);
}

std::string stub_definition(Tokens tokens, const std::string& name, const NameUses& uses) {
    if (const auto variables = uses.variables(); !variables.empty() || uses.is_cast_to())
        return type_stub(tokens, name, variables);
    // A constant result would let the compiler drop the code that uses it.
    if (const auto type = uses.vector_result(); !type.empty() && uses.is_followed_by("("))
        return fmt("template <class... A> __device__ {0} {1}(A...) {{ {0} r{{}}; r.x = r.y = clock(); return r; }}",
                   type, name);
    if (uses.is_followed_by("("))
        return fmt("template <class... A> __device__ int {}(A...) {{ return clock(); }}", name);
    if (uses.is_followed_by("[")) return fmt("__device__ float {}[1024];", name);
    const bool is_macro = std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
    return is_macro ? fmt("#define {} 32", name) : fmt("__device__ int {};", name);
}

}  // namespace

std::vector<Stub> stubs_for(std::string_view text, const std::vector<std::string>& undefined_names) {
    const std::vector tokens = tokenize(text);
    // The compiler also calls a variable undefined when its type is.
    std::set<std::string_view> variables;
    for (const std::string& name : undefined_names) variables.merge(NameUses(tokens, name).variables());
    std::vector<Stub> stubs;
    for (const std::string& name : undefined_names) {
        const NameUses uses(tokens, name);
        if (text.contains(name) && !uses.is_declared() && !variables.contains(name) &&
            !text.contains(fmt("{}{}:", stub_mark, name)))
            stubs.push_back({name, fmt("{}  {}{}: replace it with the real one", stub_definition(tokens, name, uses),
                                       stub_mark, name)});
    }
    return stubs;
}

std::string with_stubs(std::string_view text, const std::vector<Stub>& stubs) {
    std::string lines;
    for (const Stub& stub : stubs) lines += stub.definition + "\n";
    return fmt("{}{}{}", lines, stubs.empty() || before(text, "\n").contains(stub_mark) ? "" : "\n", text);
}

std::string stubs_warning(std::string_view text) {
    std::vector<std::string> names;
    for (std::string_view rest = text; rest.contains(stub_mark);)
        names.emplace_back(before(rest = after(rest, stub_mark), ":"));
    if (names.empty()) return {};
    return fmt("Stubs stand in for {}. All figures leave out the real code, and use the stubs' sizes and types.",
               join(names, ", "));
}

}  // namespace spillway
