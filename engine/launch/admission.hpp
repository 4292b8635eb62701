#pragma once

#include "engine/launch/driver.hpp"

namespace spillway {

/// Lets the kernel have its shape, and gives the blocks that a multiprocessor then holds.
[[nodiscard]] Result<int> admit(CUfunction function, const LaunchConfig& config, const Gpu& gpu);

}  // namespace spillway
