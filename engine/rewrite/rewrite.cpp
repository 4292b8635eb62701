#include "engine/rewrite/rewrite.hpp"

namespace spillway {

bool informs_compiler(RewriteKind kind) {
    using enum RewriteKind;
    return std::ranges::contains(
        std::array{constant_block, constant_grid, constant_argument, narrow_index, alignment, restrict_pointers}, kind);
}

bool changes_launch_shape(RewriteKind kind) {
    using enum RewriteKind;
    return std::ranges::contains(std::array{block_size, coarsening, grid_size, tile}, kind);
}

bool is_inexact(RewriteKind kind) {
    return kind >= RewriteKind::single_precision;
}

RewriteValue editing(std::string label, std::vector<SourceEdit> edits) {
    return {std::move(label), [edits = std::move(edits)](PatchDraft& draft) {
                std::ranges::copy(edits, std::back_inserter(draft.edits));
            }};
}

Rewrites rewrites_for(const KernelSyntax& kernel, const ObservedLaunches& observed) {
    Rewrites all;
    // Where two insert at one place, the earlier one's text comes first: a pragma must stand right before its loop.
    for (const auto find :
         {restrict_rewrites, fast_path_rewrites, coarsening_rewrites, block_size_rewrites, grid_size_rewrites,
          register_limit_rewrites, accumulator_rewrites, unroll_rewrites, square_rewrites, shared_padding_rewrites,
          occupancy_padding_rewrites, tile_rewrites, inexact_rewrites})
        for (Rewrite& rewrite : find(kernel, observed))
            if (!rewrite.values.empty()) all.push_back(std::move(rewrite));
    return all;
}

}  // namespace spillway
