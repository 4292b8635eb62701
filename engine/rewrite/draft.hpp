#pragma once

#include <functional>

#include "engine/rewrite/observed.hpp"
#include "engine/syntax/kernel_syntax.hpp"
#include "engine/syntax/source_edit.hpp"

namespace spillway {

/// What a fast path tests for, and may then rely on.
struct FastPath {
    std::vector<std::size_t> constants;  // indices of observed scalars
    std::vector<std::size_t> narrowed;   // likewise
    bool has_constant_block = false;
    bool has_constant_grid = false;
    bool has_aligned_pointers = false;

    bool operator==(const FastPath&) const = default;
};

/// A set of changes to one kernel. Each rewrite fills in its part, and `edits_for` writes them together.
struct PatchDraft {
    std::vector<SourceEdit> edits;            // that depend on no other
    std::vector<SourceEdit> parameter_edits;  // in the parameter list of the __global__ function
    std::vector<std::string> comments;        // to stand above it
    FastPath fast_path;
    std::uint32_t coarsening = 1;                // a block does the work of so many along x
    bool has_consecutive_threads = false;        // and each of its threads that of so many neighbours
    std::function<void(LaunchConfig&)> reshape;  // what `edits` do to a launch's grid and block
    std::optional<int> most_threads;             // in a block, where the source fixes that
    std::optional<int> register_limit;
    int padding_bytes = 0;
    std::string instance;  // the kernel's name with its template arguments
};

/// The draft that changes nothing.
[[nodiscard]] PatchDraft empty_draft(const KernelSyntax& kernel, const ObservedLaunches& observed);

/// Fails if two of its parts change the same text.
[[nodiscard]] Result<std::vector<SourceEdit>> edits_for(const PatchDraft& draft, const KernelSyntax& kernel,
                                                        const ObservedLaunches& observed);

/// What becomes of a launch. A coarsened kernel also takes the old grid's x as a last, unsigned argument.
[[nodiscard]] LaunchConfig config_for(const PatchDraft& draft, LaunchConfig config);

}  // namespace spillway
