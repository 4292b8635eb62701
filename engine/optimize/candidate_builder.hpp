#pragma once

#include "engine/job/job.hpp"
#include "engine/optimize/rewrite_search.hpp"
#include "engine/syntax/device_slice.hpp"

namespace spillway {

/// A kernel with its rewrites. It outlives the search, so that the window can leave edits out.
struct RewritableKernel {
    KernelSyntax syntax;
    ObservedLaunches observed;
    Rewrites rewrites;

    [[nodiscard]] PatchDraft draft_of(const RewriteSet& combination) const;
    /// "__restrict__, n = 4096"; "as written" for none.
    [[nodiscard]] std::string label_of(const RewriteSet& combination) const;
};

/// A combination, compiled.
struct BuiltCandidate {
    std::string label;
    PatchDraft draft;
    std::vector<SourceEdit> edits;
    std::shared_ptr<const Build> build;
    const Kernel* kernel = nullptr;  // in `build`
    bool has_added_limit = false;    // on its registers, which would otherwise rule out blocks that fit before
};

/// With `slice`, only what the kernel needs is compiled. Any number of threads may call it.
[[nodiscard]] Result<BuiltCandidate> build_candidate(CompilePool& pool, Job job, const RewritableKernel& kernel,
                                                     const RewriteSet& combination, std::optional<KeptHeaders> slice,
                                                     const std::stop_token& stop);

}  // namespace spillway
