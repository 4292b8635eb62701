#pragma once

#include "engine/compile/build.hpp"
#include "engine/launch/check_spec.hpp"

namespace spillway {

/// An instruction that accesses global memory.
struct CheckedAccess {
    Location location;
    int ptx_line = 0;
    std::optional<int> bytes;  // none if that is known only as it runs
    bool stores = false;
};

/// A kernel that checks each address against the allocation that it was computed from, or against all allocations where
/// that is not known. It notes a stray access, and makes it in a spare place instead.
struct BoundsCopy {
    std::string ptx;
    BoundsLayout layout;
    std::vector<CheckedAccess> sites;
    std::string why_incomplete;  // "it allocates with malloc"; empty if every access is checked
};

/// Holds the kernel to `registers` in place of its own bounds.
[[nodiscard]] Result<BoundsCopy> instrument_bounds(const Build& build, const Kernel& kernel, int registers);

/// The build's PTX, in which only the grid's first `blocks` do anything, and also its last and eight between, unless
/// those might wait for others. A kernel that needs its whole grid or cluster is left as it is.
[[nodiscard]] Result<std::string> keep_few_blocks(const Build& build, const Kernel& kernel, std::uint32_t blocks);

}  // namespace spillway
