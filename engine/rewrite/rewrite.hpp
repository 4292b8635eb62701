#pragma once

#include "engine/base/names.hpp"
#include "engine/device/launch_resources.hpp"
#include "engine/rewrite/draft.hpp"

namespace spillway {

/// From the one that is least likely to change a result to the likeliest.
enum class RewriteKind {
    register_limit,
    occupancy_padding,
    unroll,
    constant_block,
    constant_grid,
    narrow_index,
    alignment,
    shared_padding,
    constant_argument,
    accumulator,
    restrict_pointers,
    block_size,
    coarsening,
    grid_size,
    square,
    tile,
    single_precision,
    fast_intrinsics,
};
inline constexpr auto rewrite_names = make_names<RewriteKind>({{RewriteKind::register_limit, "register_limit"},
                                                               {RewriteKind::occupancy_padding, "occupancy_padding"},
                                                               {RewriteKind::unroll, "unroll"},
                                                               {RewriteKind::constant_block, "constant_block"},
                                                               {RewriteKind::constant_grid, "constant_grid"},
                                                               {RewriteKind::narrow_index, "narrow_index"},
                                                               {RewriteKind::alignment, "alignment"},
                                                               {RewriteKind::shared_padding, "shared_padding"},
                                                               {RewriteKind::constant_argument, "constant_argument"},
                                                               {RewriteKind::accumulator, "accumulator"},
                                                               {RewriteKind::restrict_pointers, "restrict"},
                                                               {RewriteKind::block_size, "block_size"},
                                                               {RewriteKind::coarsening, "coarsening"},
                                                               {RewriteKind::grid_size, "grid_size"},
                                                               {RewriteKind::square, "square"},
                                                               {RewriteKind::tile, "tile"},
                                                               {RewriteKind::single_precision, "single_precision"},
                                                               {RewriteKind::fast_intrinsics, "fast_intrinsics"}});

/// Whether it tells the compiler something, and so often gains only together with others.
[[nodiscard]] bool informs_compiler(RewriteKind kind);
/// No two of these go together.
[[nodiscard]] bool changes_launch_shape(RewriteKind kind);
[[nodiscard]] bool is_inexact(RewriteKind kind);

struct RewriteValue {
    std::string label;  // "unroll 8 at line 12"
    std::function<void(PatchDraft&)> apply;
};

/// One way to change a kernel's source, such as an unroll count for one loop.
struct Rewrite {
    RewriteKind kind = RewriteKind::unroll;
    Location location;
    std::string reason;   // why it can be faster
    std::string assumes;  // what must hold of every launch and cannot be tested in one; empty for nothing
    std::vector<RewriteValue> values;
};

using Rewrites = std::vector<Rewrite>;

/// Each has at least one value, and none refers to the arguments.
[[nodiscard]] Rewrites rewrites_for(const KernelSyntax& kernel, const ObservedLaunches& observed);

/// A value that only adds these edits.
[[nodiscard]] RewriteValue editing(std::string label, std::vector<SourceEdit> edits);

// One for each file of this folder that is named after a rewrite.
[[nodiscard]] Rewrites restrict_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed);
[[nodiscard]] Rewrites fast_path_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed);
[[nodiscard]] Rewrites coarsening_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed);
[[nodiscard]] Rewrites block_size_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed);
[[nodiscard]] Rewrites grid_size_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed);
[[nodiscard]] Rewrites register_limit_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed);
[[nodiscard]] Rewrites unroll_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed);
[[nodiscard]] Rewrites accumulator_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed);
[[nodiscard]] Rewrites square_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed);
[[nodiscard]] Rewrites shared_padding_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed);
[[nodiscard]] Rewrites occupancy_padding_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed);
[[nodiscard]] Rewrites tile_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed);
[[nodiscard]] Rewrites inexact_rewrites(const KernelSyntax& kernel, const ObservedLaunches& observed);

}  // namespace spillway
