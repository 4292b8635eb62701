#pragma once

#include "engine/compile/build.hpp"
#include "engine/launch/spec.hpp"

namespace spillway {

/// Says why no GPU would launch the kernel with this block, if none would.
[[nodiscard]] Result<> check_block_for(const Kernel& kernel, const Dim3& block);

/// The same for the whole launch, and for one that would never end.
[[nodiscard]] Result<> check_launch(const Build& build, const Kernel& kernel, const LaunchConfig& config);

}  // namespace spillway
