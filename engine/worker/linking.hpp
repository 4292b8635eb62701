#pragma once

#include <functional>
#include <stop_token>

#include "engine/compile/build.hpp"
#include "engine/compile/toolchain.hpp"

namespace spillway {

/// Compiles a file without linking it. Several threads may call it at once.
using CompileAlone = std::function<Result<Build>(const Source&, const CompileOptions&)>;

/// Gives a relocatable build its figures after device linking, with those of its project's files that it needs. A
/// kernel that cannot be linked keeps the compiler's figures as lower bounds, and a warning says why. Fails only if it
/// is stopped.
[[nodiscard]] Result<> link_build(Build& build, const Source& source, const Toolchain& toolchain,
                                  const CompileAlone& compile_alone, const std::stop_token& stop);

}  // namespace spillway
