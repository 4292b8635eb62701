#include "engine/base/text.hpp"
#include "engine/rewrite/rewrite.hpp"

namespace spillway {

namespace {

/// The instructions that ran in it, or 1 with no profile. An outer loop counts for half.
double heat_of(SyntaxNode loop, const KernelSyntax& kernel, const ObservedLaunches& observed) {
    const auto instructions_in = [&](SyntaxNode node) {
        double sum = 0;
        for (const ObservedLine& line : observed.lines)
            if (const int number = line.location.line_in(kernel.location_of(node).header);
                number >= node.line() && number <= node.last_line())
                sum += static_cast<double>(line.instructions);
        return sum;
    };
    const bool is_innermost = loops_in(loop).size() == 1;
    const double heat = observed.lines.empty() ? 1 : instructions_in(loop);
    return is_innermost ? heat : heat / 2;
}

}  // namespace

Rewrites unroll_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed) {
    std::vector<std::pair<double, SyntaxNode>> loops;
    for (const SyntaxNode function : kernel.functions())
        for (const SyntaxNode loop : loops_in(function))
            if (loop.starts_line()) loops.emplace_back(heat_of(loop, kernel, observed), loop);
    std::ranges::stable_sort(loops, std::greater(), [](const auto& entry) { return entry.first; });
    constexpr int most_loops = 4;
    Rewrites found;
    for (const auto& [heat, loop] : loops | std::views::take(most_loops)) {
        if (10 * heat <= loops.front().first) break;
        const Location location = kernel.location_of(loop);
        Rewrite& rewrite = found.emplace_back(
            RewriteKind::unroll, location,
            "Unrolling trades registers and code size for fewer branches and more independent instructions.");
        for (const int count : {8, 4, 16, 2, 32, 1}) {
            const std::string pragma = fmt("#pragma unroll {}\n", count);
            const SyntaxNode own = unroll_pragma_of(loop);
            rewrite.values.push_back(
                editing(fmt("unroll {} at {}", count, describe(location)),
                        {own ? replace(own, pragma) : insert_before(loop, pragma + std::string(loop.indent()))}));
        }
    }
    return found;
}

}  // namespace spillway
