#include "engine/base/text.hpp"
#include "engine/device/occupancy.hpp"
#include "engine/rewrite/rewrite.hpp"
#include "engine/rewrite/size_text.hpp"

namespace spillway {

Rewrites register_limit_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed) {
    const SyntaxNode whole = with_prefixes(kernel.definition);
    const bool has_hidden_bounds = observed.launch_bound && !kernel.definition[Syntax::launch_bounds];
    if (has_hidden_bounds || whole.has_word("__maxnreg__") || !kernel.name().parent().is(Syntax::function_declarator))
        return {};
    const auto fixed_threads = empty_draft(kernel, observed).most_threads;
    Rewrite rewrite{RewriteKind::register_limit, kernel.location_of(kernel.name()),
                    "Fewer registers fit more warps on a multiprocessor, and more let the compiler overlap more work."};
    if (fixed_threads && !observed.launch_bound)
        rewrite.assumes = "No launch has a larger block than those in the source. A larger one would fail to launch.";
    const int threads =
        observed.launch_bound.value_or(fixed_threads.value_or(largest_block(observed.capability, observed.registers)));
    const int highest = most_registers(observed.capability, threads);
    for (const int limit : {highest, 32, 40, 48, 64, 80, 96, 128, 168})
        if (limit == highest
                ? rewrite.values.empty()
                : limit < highest && 2 * limit > observed.registers && limit <= 2 * observed.registers + 16)
            rewrite.values.push_back(
                {fmt("up to {} registers", limit), [limit](PatchDraft& draft) { draft.register_limit = limit; }});
    return {rewrite};
}

}  // namespace spillway
