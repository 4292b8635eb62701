#include "engine/syntax/constants.hpp"

#include "engine/base/text.hpp"

namespace spillway {

namespace {

constexpr int deepest_constant = 40;

bool is_name(SyntaxNode node) {
    return node.is(Syntax::identifier) || node.is(Syntax::type_identifier);
}

bool is_dim3_call(SyntaxNode node) {
    return node.is(Syntax::call_expression) && node[SyntaxPart::function].text() == "dim3";
}

std::optional<std::int64_t> literal_value(std::string_view text) {
    text = text.substr(0, text.find_first_of("uUlL"));
    if (text.starts_with("0x")) return to_integer<std::int32_t>(text.substr(2), 16);
    return to_integer<std::int32_t>(text, text.starts_with('0') ? 8 : 10);
}

std::optional<std::int64_t> operate(std::string_view operation, std::int64_t a, std::int64_t b) {
    if (std::max(a, b) > INT32_MAX || std::min(a, b) < 0) return std::nullopt;
    if (operation == "+") return a + b;
    if (operation == "-") return a - b;
    if (operation == "*") return a * b;
    if (operation == "/" && b != 0) return a / b;
    if (operation == "<<" && b < 31) return a << b;
    if (operation == ">>" && b < 31) return a >> b;
    return std::nullopt;
}

/// A function may take it by reference.
bool may_change(SyntaxNode use, const KernelSyntax& kernel) {
    if (is_written(use) || use.parent()[Syntax::reference_declarator]) return true;
    const SyntaxNode call = use.parent().parent();
    if (!use.parent().is(Syntax::argument_list) || !call.is(Syntax::call_expression) ||
        call[Syntax::kernel_call_syntax])
        return false;
    const std::string_view callee = name_of(call[SyntaxPart::function]).text();
    return std::ranges::any_of(kernel.files, [&](const auto& file) {
        return std::ranges::any_of(file->root().mentions(callee), [](SyntaxNode name) {
            return !name.parent()[SyntaxPart::parameters].all(Syntax::reference_declarator).empty();
        });
    });
}

}  // namespace

SyntaxNode Constants::definition_of(SyntaxNode use) const {
    std::vector<SyntaxNode> found;
    for (const SyntaxNode macro : kernel_.macros)
        if (macro[SyntaxPart::name].text() == use.text()) found.push_back(macro[SyntaxPart::name]);
    if (const SyntaxNode name = declaration_of(use); name && found.empty()) return name;
    if (found.empty())
        for (const auto& file : kernel_.files)
            for (const SyntaxNode name : file->root().mentions(use.text()))
                if (name.part() == SyntaxPart::declarator && statement_declaring(name).is(Syntax::declaration) &&
                    !name.enclosing(Syntax::compound_statement))
                    found.push_back(name);
    return found.size() == 1 ? found.front() : SyntaxNode();
}

SyntaxNode Constants::expression_of(SyntaxNode name) {
    if (const SyntaxNode macro = name.parent(); macro.is(Syntax::preproc_def)) {
        const std::string text = fmt("int x = {}\n;", macro[SyntaxPart::value].text());
        const SyntaxNode root = macro_trees_.try_emplace(text, fs::path(), text).first->second.root();
        return root.all(Syntax::error).empty() ? root[Syntax::declaration][SyntaxPart::declarator][SyntaxPart::value]
                                               : SyntaxNode();
    }
    const SyntaxNode statement = statement_declaring(name);
    const bool has_alternative = statement.parent().is(Syntax::preproc_branch) && statement.parent().has_word("#else");
    if (!statement.is(Syntax::declaration) || has_alternative) return {};
    const bool is_const = std::ranges::any_of(
        statement.children(), [](SyntaxNode word) { return word.text() == "const" || word.text() == "constexpr"; });
    const bool may_vary =
        !is_const && (!name.enclosing(Syntax::compound_statement) ||
                      std::ranges::any_of(uses_of(name), [&](SyntaxNode use) { return may_change(use, kernel_); }));
    return may_vary ? SyntaxNode() : initializer_of(name);
}

std::optional<std::int64_t> Constants::value_of(SyntaxNode expression, int depth) {
    expression = without_casts(expression);
    if (!expression || depth > deepest_constant) return std::nullopt;
    if (expression.is(Syntax::number_literal)) return literal_value(expression.text());
    if (expression.is(Syntax::binary_expression)) {
        const auto left = value_of(expression[SyntaxPart::left], depth + 1);
        const auto right = left ? value_of(expression[SyntaxPart::right], depth + 1) : std::nullopt;
        return right ? operate(expression[SyntaxPart::operation].text(), *left, *right) : std::nullopt;
    }
    if (is_name(expression)) {
        const SyntaxNode name = definition_of(expression);
        return name && name == assumed_.first ? assumed_.second : value_of(expression_of(name), depth + 1);
    }
    using enum Syntax;
    const bool is_wrapper = std::ranges::contains(
        std::array{argument_list, initializer_list, parameter_declaration, type_descriptor}, expression.kind());
    const std::vector inner = expression.children();
    return is_wrapper && inner.size() == 1 ? value_of(inner.front(), depth + 1) : std::nullopt;
}

std::vector<SyntaxNode> Constants::axes_of(SyntaxNode expression) {
    for (int depth = 0; depth < deepest_constant; ++depth) {
        if (is_dim3_call(expression)) expression = expression[SyntaxPart::arguments];
        const bool is_list = expression.is(Syntax::argument_list) || expression.is(Syntax::initializer_list) ||
                             expression.part() == SyntaxPart::parameters;
        std::vector parts = is_list ? expression.children() : std::vector{expression};
        if (parts.size() != 1) return parts;
        expression = parts.front().is(Syntax::parameter_declaration) ? parts.front()[SyntaxPart::type] : parts.front();
        const SizeType type = size_type_of(expression, *this);
        if (type == SizeType::integer) return {expression};
        if (is_name(expression))
            expression = expression_of(definition_of(expression));
        else if (!is_dim3_call(expression))
            break;
    }
    return {};
}

std::optional<Dim3> Constants::sizes_of(SyntaxNode expression) {
    const std::vector axes = axes_of(expression);
    if (axes.empty() || axes.size() > 3) return std::nullopt;
    std::array<std::uint32_t, 3> sizes{1, 1, 1};
    for (auto [size, axis] : std::views::zip(sizes, axes)) {
        const auto value = value_of(axis);
        if (value < 1 || value > INT32_MAX) return std::nullopt;
        size = static_cast<std::uint32_t>(*value);
    }
    return Dim3{sizes[0], sizes[1], sizes[2]};
}

std::vector<SyntaxNode> Constants::inputs_of(SyntaxNode expression) {
    std::vector<SyntaxNode> inputs;
    for (std::size_t next = 0;; expression = expression_of(inputs[next++])) {
        for (const Syntax kind : {Syntax::identifier, Syntax::type_identifier})
            for (const SyntaxNode use : expression.all(kind))
                if (const SyntaxNode name = definition_of(use); name && !std::ranges::contains(inputs, name))
                    inputs.push_back(name);
        if (next == inputs.size()) return inputs;
    }
}

SizeType size_type_of(SyntaxNode expression, Constants& constants) {
    if (is_dim3_call(expression)) return SizeType::dim3;
    if (const SyntaxNode name = is_name(expression) ? constants.definition_of(expression) : SyntaxNode();
        name && !name.parent().is(Syntax::preproc_def)) {
        const std::string_view type = statement_declaring(name)[SyntaxPart::type].text();
        if (type == "dim3") return SizeType::dim3;
        if (type.contains("int") || type.contains("size_t") || type.contains("unsigned") || type.contains("long"))
            return type.ends_with('3') ? SizeType::unknown : SizeType::integer;
        return SizeType::unknown;
    }
    return without_casts(expression).is(Syntax::binary_expression) || constants.value_of(expression)
               ? SizeType::integer
               : SizeType::unknown;
}

}  // namespace spillway
