#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

namespace spillway {

/// What the head of a kernel's PTX says about launching it.
struct EntryPoint {
    std::vector<std::size_t> parameter_bytes;
    std::optional<int> max_threads;  // __launch_bounds__
    std::optional<int> min_blocks;
    std::optional<int> max_registers;  // __maxnreg__
    std::optional<std::array<int, 3>> required_block;
    std::optional<std::array<int, 3>> required_cluster;
    bool blocks_are_clusters = false;        // __block_size__: the driver takes its grid in clusters
    std::optional<int> launch_shared_bytes;  // its dynamic shared memory, where Triton recorded that
    // What it and its callees use:
    std::array<bool, 3> thread_axes{};  // threadIdx.x, .y, .z
    std::array<bool, 3> block_axes{};
    bool dynamic_shared = false;
    bool grid_sync = false;
    bool cluster_features = false;
    bool tensor_maps = false;
    bool textures = false;                 // or surfaces
    std::optional<int> raised_registers;   // the most that setmaxnreg.inc asks for
    std::optional<int> lowered_registers;  // the least that setmaxnreg.dec leaves
};

}  // namespace spillway
