#include "engine/base/text.hpp"
#include "engine/rewrite/rewrite.hpp"

namespace spillway {

namespace {

/// Whether it picks one element, so that it does not depend on how the rows are laid out.
bool is_element_access(SyntaxNode use, std::size_t dimensions) {
    for (; dimensions > 0; --dimensions) {
        if (use.part() != SyntaxPart::argument || !use.parent().is(Syntax::subscript_expression)) return false;
        use = use.parent();
    }
    while (use.parent().is(Syntax::parenthesized_expression)) use = use.parent();
    return !use.parent().is(Syntax::pointer_expression);
}

}  // namespace

Rewrites shared_padding_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed) {
    const auto has_conflicts = [&](SyntaxNode use) {
        const Location place = kernel.location_of(use);
        return observed.lines.empty() || std::ranges::any_of(observed.lines, [&](const ObservedLine& line) {
                   return line.has_bank_conflicts && line.location.is_same_line(place);
               });
    };
    Rewrites found;
    for (const SyntaxNode function : kernel.functions())
        for (const SyntaxNode array : function.all(Syntax::array_declarator)) {
            const std::size_t dimensions = array.all(Syntax::array_declarator).size();
            const SyntaxNode name = name_of(array);
            if (dimensions < 2 || !array.parent().is(Syntax::declaration) || !array.parent().has_word("__shared__"))
                continue;
            const std::vector uses = uses_of(name);
            const auto is_in_macro = [&](SyntaxNode macro) { return words_in(macro.text()).contains(name.text()); };
            if (!std::ranges::all_of(uses, [&](SyntaxNode use) { return is_element_access(use, dimensions); }) ||
                std::ranges::none_of(uses, has_conflicts) || std::ranges::any_of(kernel.macros, is_in_macro) ||
                !array[SyntaxPart::size])
                continue;
            Rewrite& rewrite =
                found.emplace_back(RewriteKind::shared_padding, kernel.location_of(array),
                                   "Longer rows put the elements of a column into different banks of shared memory.",
                                   fmt("No index of {} runs past the end of its row.", name.text()));
            for (const int padding : {1, 4})
                rewrite.values.push_back(editing(
                    fmt("{} padded by {}", name.text(), padding),
                    {replace(array[SyntaxPart::size], fmt("{} + {}", as_operand(array[SyntaxPart::size]), padding))}));
        }
    return found;
}

}  // namespace spillway
