#pragma once

#include "engine/listing/sass.hpp"
#include "engine/project/kernel_list.hpp"

namespace spillway {

enum class Listed { ptx, sass, sass_with_pressure };

/// The listings of some of a project's kernels, in their order. A binary has no PTX to list.
[[nodiscard]] Result<std::vector<Disassembly>> list_kernels(CompilePool& pool,
                                                            const std::vector<ProjectKernel>& kernels, Listed listed,
                                                            const std::stop_token& stop = {});

}  // namespace spillway
