#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "engine/ptx/module.hpp"

namespace spillway {

/// A parameter that every thread copies to its stack, as when its address is passed on.
struct ParameterCopy {
    std::size_t parameter = 0;  // from 0
    std::size_t bytes = 0;
    std::vector<int> ptx_lines;  // of the stores that make the copy
    bool is_alone = false;       // the PTX keeps nothing but such copies in local memory
};

/// The structs and arrays that the kernel copies from its parameters to local memory. `ptx` has the file's lines.
[[nodiscard]] std::vector<ParameterCopy> find_parameter_copies(const PtxModule& module, const std::string& symbol,
                                                               std::span<const std::string_view> ptx);

}  // namespace spillway
