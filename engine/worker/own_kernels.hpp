#pragma once

#include "engine/device/gpu.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway {

/// The cubin of kernels that Spillway brings itself. Fails if the toolkit and the GPU's driver do not go together.
[[nodiscard]] Result<std::string> compile_own_kernels(CompilePool& pool, const Source& source, const Gpu& gpu,
                                                      const std::stop_token& stop, const std::string& arch_suffix = {});

}  // namespace spillway
