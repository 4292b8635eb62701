#include "engine/base/text.hpp"
#include "engine/rewrite/rewrite.hpp"

namespace spillway {

namespace {

bool is_double_literal(std::string_view text) {
    return !text.contains('x') && text.find_first_of(".eE") != std::string_view::npos &&
           !std::string_view("fFlL").contains(text.back());
}

}  // namespace

Rewrites inexact_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed) {
    constexpr auto with_intrinsics =
        std::to_array<std::string_view>({"exp", "exp10", "log", "log2", "log10", "sin", "cos", "tan", "pow"});
    const bool is_single_precision = !kernel.uses({"double"}) &&
                                     !parameter_list_of(kernel.definition).text().contains("double") &&
                                     !observed.instance.contains("double");
    std::vector<SourceEdit> calls;
    std::vector<SourceEdit> literals;
    Location first_call;
    Location first_literal;
    for (const SyntaxNode function : kernel.functions()) {
        for (const SyntaxNode call : function.all(Syntax::call_expression)) {
            std::string_view name = call[SyntaxPart::function].text();
            if (name.starts_with("std::")) name = after(name, "::");
            const bool is_for_float = name.ends_with('f');
            name.remove_suffix(is_for_float ? 1 : 0);
            if (!std::ranges::contains(with_intrinsics, name) || !(is_for_float || is_single_precision)) continue;
            if (calls.empty()) first_call = kernel.location_of(call);
            calls.push_back(replace(call[SyntaxPart::function], fmt("__{}f", name)));
        }
        for (const SyntaxNode number : function.all(Syntax::number_literal)) {
            if (!is_single_precision || !is_double_literal(number.text())) continue;
            if (literals.empty()) first_literal = kernel.location_of(number);
            literals.push_back(insert_after(number, "f"));
        }
    }
    constexpr const char* assumes = "Other inputs lose no more accuracy than the measured ones.";
    Rewrites found;
    if (!calls.empty())
        found.push_back({RewriteKind::fast_intrinsics,
                         first_call,
                         "An intrinsic function takes far fewer instructions, and is less accurate.",
                         assumes,
                         {editing("fast intrinsics", calls)}});
    if (!literals.empty())
        found.push_back({RewriteKind::single_precision,
                         first_literal,
                         "A constant without the suffix f makes its expression double precision.",
                         assumes,
                         {editing("single-precision constants", literals)}});
    return found;
}

}  // namespace spillway
