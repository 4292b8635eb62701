#pragma once

#include "engine/syntax/kernel_syntax.hpp"

/// How a kernel's threads use their indices, and whether they work together.
namespace spillway {

/// Which of x, y and z of a built-in variable its body and the macros there read.
[[nodiscard]] std::array<bool, 3> axes_read(const KernelSyntax& kernel, std::string_view variable);

/// Whether it may matter which threads are in one warp or block, as when they exchange data.
[[nodiscard]] bool threads_cooperate(const KernelSyntax& kernel);

/// Whether a block may wait for another, or otherwise depends on how the blocks are scheduled.
[[nodiscard]] bool blocks_cooperate(const KernelSyntax& kernel);

/// Whether this axis of the built-in variables occurs only as blockIdx * blockDim + threadIdx and gridDim * blockDim.
[[nodiscard]] bool uses_only_global_index(const KernelSyntax& kernel, std::size_t axis);

/// Whether blockIdx and gridDim serve only to start and step one grid-stride loop.
[[nodiscard]] bool has_only_grid_stride_loop(const KernelSyntax& kernel);

}  // namespace spillway
