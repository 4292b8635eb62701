#include "engine/base/text.hpp"
#include "engine/rewrite/rewrite.hpp"

namespace spillway {

Rewrites square_rewrites(const KernelSyntax& kernel, const ObservedLaunches& /*observed*/) {
    constexpr auto twos = std::to_array<std::string_view>({"2", "2.", "2.0", "2.f", "2.0f"});
    std::vector<SourceEdit> edits;
    Location first;
    for (const SyntaxNode function : kernel.functions())
        for (const SyntaxNode call : function.all(Syntax::call_expression)) {
            const std::string_view name = call[SyntaxPart::function].text();
            const std::vector arguments = call[SyntaxPart::arguments].children();
            if ((name != "powf" && name != "pow" && name != "std::pow") || arguments.size() != 2 ||
                !std::ranges::contains(twos, arguments[1].text()) || has_assignment(arguments[0]) ||
                !arguments[0].all(Syntax::call_expression).empty())
                continue;
            // Multiplying by the exponent's type of 1 gives the type that pow would have worked in.
            const bool is_single = name == "powf" || arguments[1].text().ends_with('f');
            const std::string base = as_operand(arguments[0]);
            if (edits.empty()) first = kernel.location_of(call);
            edits.push_back(replace(call, name == "powf" ? fmt("((float){0} * (float){0})", base)
                                                         : fmt("({1} * {0} * {0})", base, is_single ? "1.0f" : "1.0")));
        }
    if (edits.empty()) return {};
    return {{RewriteKind::square,
             first,
             "A product is one instruction, and at least as accurate as pow.",
             "",
             {editing("x * x for pow(x, 2)", edits)}}};
}

}  // namespace spillway
