#include "engine/base/text.hpp"
#include "engine/rewrite/aliasing.hpp"
#include "engine/rewrite/code_paths.hpp"
#include "engine/rewrite/rewrite.hpp"

namespace spillway {

Rewrites restrict_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed) {
    std::vector<SourceEdit> edits;
    std::vector<std::string> names;
    for (const SyntaxNode parameter : unaliased_pointers(kernel, observed)) {
        const SyntaxNode name = name_of(parameter);
        if (pointer_type_of(parameter).empty() || lower_case(parameter.text()).contains("restrict")) continue;
        edits.push_back(insert_before(name, "__restrict__ "));
        names.emplace_back(name.text());
    }
    if (edits.empty()) return {};
    const std::string assumes =
        fmt("No other pointer leads to the memory that the kernel accesses through {}.", join(names, ", "));
    return {{RewriteKind::restrict_pointers,
             kernel.location_of(kernel.name()),
             "The compiler may keep values in registers, and start loads before earlier stores.",
             assumes,
             {{"__restrict__", [=](PatchDraft& draft) {
                   std::ranges::copy(edits, std::back_inserter(draft.parameter_edits));
                   draft.comments.push_back("__restrict__: " + assumes);
               }}}}};
}

}  // namespace spillway
