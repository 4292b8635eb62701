#pragma once

#include "engine/job/job.hpp"

/// A PyTorch extension takes nvcc a minute or so, nearly all of it for headers that only its host code needs.
namespace spillway {

/// Compiles only the device code that this kernel needs, on the same lines, with the few of PyTorch's headers that
/// device code uses. `kernel` may be that of an earlier build. Fails unless it compiles.
[[nodiscard]] Result<Build> compile_quickly(CompilePool& pool, const Job& job, const Kernel& kernel,
                                            const std::stop_token& stop);

/// Whether that gives the very instructions that the whole file's build has for the kernel.
[[nodiscard]] bool is_quick_build_the_same(CompilePool& pool, const Job& job, const Build& whole, const Kernel& kernel,
                                           const std::stop_token& stop);

}  // namespace spillway
