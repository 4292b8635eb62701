#pragma once

#include "engine/rewrite/draft.hpp"

/// A fast path and coarsening leave the kernel's body as it is. The kernel becomes a __device__ function whose first
/// parameters hide the built-in variables, and a new __global__ function of the old name calls it.
namespace spillway {

/// Whether the definition is written plainly enough for that.
[[nodiscard]] bool can_wrap(const KernelSyntax& kernel);

/// `head` holds the edits that belong to the __global__ function's head.
[[nodiscard]] std::vector<SourceEdit> wrapper_edits(const PatchDraft& draft, const KernelSyntax& kernel,
                                                    const ObservedLaunches& observed, std::vector<SourceEdit> head);

/// What the wrapper calls its parameter for the number of blocks before coarsening.
[[nodiscard]] std::string block_count_name(const KernelSyntax& kernel);

/// Adds an item to the end of a list in parentheses.
[[nodiscard]] SourceEdit append_to_list(SyntaxNode list, std::string_view item);

}  // namespace spillway
