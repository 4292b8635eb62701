#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "engine/compile/ptx_module.hpp"

namespace spillway {

/// The structs and arrays that the kernel copies from its parameters to local memory. `ptx` has the file's lines.
[[nodiscard]] std::vector<ParameterCopy> find_parameter_copies(const PtxModule& module, const std::string& symbol,
                                                               std::span<const std::string_view> ptx);

}  // namespace spillway
