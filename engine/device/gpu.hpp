#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/base/result.hpp"
#include "engine/device/launch_config.hpp"

namespace spillway {

struct Gpu {
    int index = 0;
    std::string name;
    int capability = 0;
    int multiprocessors = 0;
    std::uint64_t memory_bytes = 0;
    int l2_bytes = 0;
    int max_shared_bytes = 0;  // a block, after opting in
    int driver_cuda = 0;       // the newest CUDA that the driver runs: 13000 for 13.0
};

/// "13.0" for 13000.
[[nodiscard]] std::string cuda_version_text(int version);

/// Refuses a toolkit whose code the driver is too old to load.
[[nodiscard]] Result<> check_driver(const Gpu& gpu, std::string_view compiler_version);

/// What the driver says of a loaded kernel.
struct KernelLimits {
    int max_threads = 0;
    int registers = 0;
    int static_shared_bytes = 0;
};

/// The limits on a block that every GPU has.
[[nodiscard]] Result<> check_block(const Dim3& block);

/// Likewise on a grid and its clusters.
[[nodiscard]] Result<> check_grid(const LaunchConfig& config);

/// Names the limit that an impossible launch breaks, where the driver would say only "invalid argument".
[[nodiscard]] Result<> check_launch_config(const LaunchConfig& config, const KernelLimits& kernel, const Gpu& gpu);

}  // namespace spillway
