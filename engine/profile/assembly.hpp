#pragma once

#include <stop_token>

#include "engine/compile/toolchain.hpp"
#include "engine/experiment/plan.hpp"

/// Turning a rewritten copy of a build's PTX into code that can be launched in the build's place.
namespace spillway {

/// The most registers with which the copy still launches. A cooperative grid needs all the blocks that the build
/// fits on a multiprocessor; any other needs one.
[[nodiscard]] int registers_for_copy(const Build& build, const Kernel& kernel, const LaunchConfig& config);

/// A cubin; or the PTX itself, for the driver to compile, if the toolkit has no ptxas.
[[nodiscard]] Result<std::string> assemble_copy(const Toolchain& toolchain, const Build& build, const Kernel& kernel,
                                                const std::string& ptx, int registers, const std::stop_token& stop);

}  // namespace spillway
