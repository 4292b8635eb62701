#include "engine/base/text.hpp"
#include "engine/rewrite/aliasing.hpp"
#include "engine/rewrite/rewrite.hpp"

namespace spillway {

namespace {

bool is_invariant(SyntaxNode index, SyntaxNode loop) {
    const auto stays = [&](SyntaxNode use) {
        return !loop.contains(declaration_of(use)) &&
               std::ranges::all_of(loop.mentions(use.text()), [](SyntaxNode each) {
                   return !is_written(each) && !each.parent().is(Syntax::argument_list);
               });
    };
    return index.all(Syntax::call_expression).empty() && index.all(Syntax::subscript_expression).empty() &&
           index.all(Syntax::pointer_expression).empty() && std::ranges::all_of(index.all(Syntax::identifier), stays);
}

/// "0 < n" for `for (int i = 0; i < n; ...)`. Empty for any other form.
std::string first_test_of(SyntaxNode loop) {
    const SyntaxNode counter = loop[SyntaxPart::initializer][SyntaxPart::declarator];
    const SyntaxNode test = loop[SyntaxPart::condition];
    const SyntaxNode start = counter[SyntaxPart::value];
    const auto is_plain = [](SyntaxNode node) {
        return !has_assignment(node) && node.all(Syntax::call_expression).empty();
    };
    if (!start || !test.is(Syntax::binary_expression) || test[SyntaxPart::left].text() != name_of(counter).text() ||
        test.mentions(name_of(counter).text()).size() != 1 || loop[SyntaxPart::initializer].children().size() != 2 ||
        !is_plain(test) || !is_plain(start))
        return {};
    return fmt("{} {} {}", as_operand(start), test[SyntaxPart::operation].text(), test[SyntaxPart::right].text());
}

}  // namespace

Rewrites accumulator_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed) {
    const std::vector pointers = unaliased_pointers(kernel, observed);
    Rewrites found;
    for (const SyntaxNode update : kernel.body().all(Syntax::assignment_expression)) {
        const SyntaxNode element = update[SyntaxPart::left];
        const SyntaxNode pointer = element[SyntaxPart::argument];
        const SyntaxNode loop = update.enclosing(Syntax::for_statement);
        const SyntaxNode statement = update.parent();
        const std::string test = first_test_of(loop);
        const auto leaves_early = [&](const char* word) { return loop.has_word(word); };
        if (!element.is(Syntax::subscript_expression) || update[SyntaxPart::operation].text() == "=" || test.empty() ||
            !loop.parent().is(Syntax::compound_statement) ||
            (statement != loop[SyntaxPart::body] && statement.parent() != loop[SyntaxPart::body]) ||
            !std::ranges::contains(pointers, statement_declaring(declaration_of(pointer))) ||
            loop.mentions(pointer.text()).size() != 1 || !is_invariant(element[SyntaxPart::indices], loop) ||
            std::ranges::any_of(std::array{"return", "goto", "break", "continue"}, leaves_early))
            continue;
        std::string name = fmt("{}_sum", pointer.text());
        while (kernel.own_words.contains(name)) name += '_';
        const std::string assumes =
            fmt("During the loop, no other pointer or thread accesses {}.", replace_all(element.text(), "\n", " "));
        const std::string_view indent = loop.indent();
        found.push_back({RewriteKind::accumulator,
                         kernel.location_of(update),
                         "The element is loaded and stored once, and not in each iteration.",
                         assumes,
                         {editing(fmt("{} in a register at {}", element.text(), describe(kernel.location_of(update))),
                                  {insert_before(unroll_pragma_of(loop) ? unroll_pragma_of(loop) : loop,
                                                 fmt("if ({0}) {{  // {1}\n{2}auto {3} = {4};\n{2}", test, assumes,
                                                     indent, name, element.text())),
                                   replace(element, name),
                                   insert_after(loop, fmt("\n{0}{1} = {2};\n{0}}}", indent, element.text(), name))})}});
    }
    return found;
}

}  // namespace spillway
