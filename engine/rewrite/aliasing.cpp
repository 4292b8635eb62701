#include "engine/rewrite/aliasing.hpp"

#include "engine/rewrite/thread_use.hpp"

namespace spillway {

namespace {

bool is_only_read(SyntaxNode parameter) {
    const auto is_const = [](SyntaxNode word) { return word.text() == "const"; };
    return std::ranges::any_of(parameter.children(), is_const) ||
           std::ranges::all_of(uses_of(name_of(parameter)), [](SyntaxNode use) {
               return use.parent().is(Syntax::subscript_expression) && !is_written(use);
           });
}

/// At a launch that was not observed, perhaps.
bool is_passed_twice(const KernelSyntax& kernel, std::size_t parameter) {
    return std::ranges::any_of(kernel.sites, [&](const LaunchSite& site) {
        const std::vector arguments = site.call[SyntaxPart::arguments].children();
        if (parameter >= arguments.size()) return false;
        const auto base_of = [](SyntaxNode argument) {
            argument = without_casts(argument);
            while (argument.is(Syntax::binary_expression)) argument = without_casts(argument[SyntaxPart::left]);
            return argument.text();
        };
        return std::ranges::count(arguments, base_of(arguments[parameter]), base_of) > 1;
    });
}

}  // namespace

std::vector<SyntaxNode> unaliased_pointers(const KernelSyntax& kernel, const ObservedLaunches& observed) {
    const std::vector parameters = parameters_of(kernel.definition);
    std::vector<SyntaxNode> found;
    // With a macro or an #if among the parameters, their places need not be those of the arguments.
    if (blocks_cooperate(kernel) || !parameter_list_of(kernel.definition).all(Syntax::error).empty() ||
        !std::ranges::all_of(parameters, [](SyntaxNode parameter) { return static_cast<bool>(name_of(parameter)); }))
        return found;
    for (const auto& [index, may_alias] : observed.pointers)
        // A compiler may move such a pointer's loads and stores across a barrier.
        if (index < parameters.size() && !may_alias && !is_passed_twice(kernel, index) &&
            (!threads_cooperate(kernel) || is_only_read(parameters[index])))
            found.push_back(parameters[index]);
    return found;
}

}  // namespace spillway
