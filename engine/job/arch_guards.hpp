#pragma once

#include <stop_token>
#include <vector>

#include "engine/job/job.hpp"

namespace spillway {

/// A warning for each of the kernels that an architecture guard leaves empty, with the target that fills it. That is
/// found by compiling for up to three of the targets that the guards name, so it costs nothing unless one is empty.
[[nodiscard]] std::vector<Diagnostic> explain_empty_kernels(CompilePool& pool, const Job& job, const Build& build,
                                                            std::vector<const Kernel*> kernels,
                                                            const std::stop_token& stop);

}  // namespace spillway
