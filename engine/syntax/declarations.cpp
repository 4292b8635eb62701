#include "engine/syntax/declarations.hpp"

#include "engine/base/text.hpp"
#include "engine/source/tokens.hpp"

namespace spillway {

namespace {

SyntaxNode name_declared_by(SyntaxNode statement, std::string_view word) {
    for (const SyntaxNode child : statement.children())
        if (child.part() == SyntaxPart::declarator && name_of(child).text() == word) return name_of(child);
    return {};
}

/// The last declaration of the use's name that starts before it, directly in this scope.
SyntaxNode declaration_in(SyntaxNode scope, SyntaxNode use) {
    SyntaxNode found;
    const bool is_function = scope.is(Syntax::function_definition);
    const bool is_template = scope.is(Syntax::template_declaration);
    for (const SyntaxNode item : is_function   ? parameters_of(scope)
                                 : is_template ? scope[SyntaxPart::parameters].children()
                                               : scope.children()) {
        if (item.begin() > use.begin()) break;
        const SyntaxNode name = item.is(Syntax::preproc_branch) ? declaration_in(item, use)
                                : is_function || is_template || item.is(Syntax::declaration)
                                    ? name_declared_by(item, use.text())
                                    : SyntaxNode();
        if (name && name.begin() <= use.begin()) found = name;
    }
    return found;
}

}  // namespace

SyntaxNode name_of(SyntaxNode node) {
    while (node && !node.is(Syntax::identifier))
        if (node.is(Syntax::qualified_identifier) || node.is(Syntax::template_function))
            node = node[SyntaxPart::name];
        else if (node.is(Syntax::reference_declarator) && !node.children().empty())
            node = node.children().back();
        else
            node = node[SyntaxPart::declarator];
    return node;
}

SyntaxNode parameter_list_of(SyntaxNode function) {
    while (function && !function.is(Syntax::function_declarator)) function = function[SyntaxPart::declarator];
    return function[SyntaxPart::parameters];
}

std::vector<SyntaxNode> parameters_of(SyntaxNode function) {
    std::vector parameters = parameter_list_of(function).children();
    std::erase_if(parameters, [](SyntaxNode parameter) { return parameter.text() == "void"; });
    return parameters;
}

SyntaxNode with_prefixes(SyntaxNode node) {
    while (node.parent().is(Syntax::template_declaration) || node.parent().is(Syntax::linkage_specification))
        node = node.parent();
    return node;
}

SyntaxNode declaration_of(SyntaxNode use) {
    for (SyntaxNode scope = use.parent(); scope; scope = scope.parent())
        if (const SyntaxNode name = declaration_in(scope, use)) return name;
    return {};
}

SyntaxNode statement_declaring(SyntaxNode name) {
    while (name && !name[SyntaxPart::type]) name = name.parent();
    return name;
}

SyntaxNode initializer_of(SyntaxNode name) {
    // The grammar takes "dim3 block(N)" for a function with a parameter of type N.
    const SyntaxNode declarator = name.parent();
    return declarator.is(Syntax::function_declarator) ? declarator[SyntaxPart::parameters]
                                                      : declarator[SyntaxPart::value];
}

std::vector<SyntaxNode> uses_of(SyntaxNode name) {
    const SyntaxNode statement = statement_declaring(name);
    SyntaxNode scope =
        statement.is(Syntax::declaration) ? statement.parent() : statement.enclosing(Syntax::function_definition);
    while (scope.is(Syntax::preproc_branch)) scope = scope.parent();
    std::vector uses = scope.mentions(name.text());
    std::erase_if(uses, [&](SyntaxNode use) {
        return use == name || use.part() == SyntaxPart::field || declaration_of(use) != name;
    });
    return uses;
}

bool is_written(SyntaxNode use) {
    const auto is_part_of_whole = [](SyntaxNode node) {
        const SyntaxNode whole = node.parent();
        return whole.is(Syntax::parenthesized_expression) ||
               (node.part() == SyntaxPart::argument &&
                (whole.is(Syntax::field_expression) || whole.is(Syntax::subscript_expression) ||
                 (whole.is(Syntax::pointer_expression) && whole.text().starts_with('*'))));
    };
    while (is_part_of_whole(use)) use = use.parent();
    const SyntaxNode user = use.parent();
    return (user.is(Syntax::assignment_expression) && use.part() == SyntaxPart::left) ||
           user.is(Syntax::update_expression) || user.is(Syntax::pointer_expression) ||
           (user[SyntaxPart::operation].text() == ">>" && use.part() == SyntaxPart::right &&
            user.parent().is(Syntax::expression_statement));
}

bool has_assignment(SyntaxNode expression) {
    return !expression.all(Syntax::assignment_expression).empty() || !expression.all(Syntax::update_expression).empty();
}

SyntaxNode without_casts(SyntaxNode expression) {
    for (;;)
        if (expression.is(Syntax::cast_expression))
            expression = expression[SyntaxPart::value];
        else if (expression.is(Syntax::parenthesized_expression) && expression.children().size() == 1)
            expression = expression.children().front();
        else if (expression.is(Syntax::call_expression) &&
                 name_of(expression[SyntaxPart::function]).text() == "static_cast" &&
                 expression[SyntaxPart::arguments].children().size() == 1)
            expression = expression[SyntaxPart::arguments].children().front();
        else
            return expression;
}

std::string as_operand(SyntaxNode expression) {
    using enum Syntax;
    const bool binds_tightly =
        std::ranges::contains(std::array{identifier, number_literal, qualified_identifier, field_expression,
                                         subscript_expression, call_expression, parenthesized_expression},
                              expression.kind());
    return binds_tightly ? std::string(expression.text()) : fmt("({})", expression.text());
}

std::vector<SyntaxNode> loops_in(SyntaxNode node) {
    std::vector<SyntaxNode> loops;
    for (const Syntax kind : {Syntax::for_statement, Syntax::while_statement, Syntax::do_statement})
        std::ranges::copy(node.all(kind), std::back_inserter(loops));
    return loops;
}

SyntaxNode unroll_pragma_of(SyntaxNode loop) {
    SyntaxNode previous;
    for (const SyntaxNode sibling : loop.parent().children())
        if (sibling.end() <= loop.begin()) previous = sibling;
    return previous.is(Syntax::preproc_call) && previous.text().contains("unroll") ? previous : SyntaxNode();
}

WordSet words_in(std::string_view code) {
    WordSet words;
    for (const Token& token : tokenize(code))
        if (token.kind == TokenKind::word)
            words.emplace(token.text);
        else if (token.kind == TokenKind::directive)
            words.merge(words_in(replace_all(token.text, "#", " ")));
    return words;
}

}  // namespace spillway
