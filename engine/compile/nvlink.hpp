#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "engine/compile/build.hpp"
#include "engine/compile/ptxas_report.hpp"
#include "engine/compile/toolchain.hpp"

namespace spillway {

struct LinkOutput {
    std::string cubin;  // empty if the link failed
    std::vector<LinkedKernel> kernels;
    std::vector<std::string> undefined;  // symbols
    std::string problem;                 // nvlink's first error
};

/// Runs nvlink on relocatable cubins and the device runtime. Unless `only` is empty, just those kernels are kept.
[[nodiscard]] Result<LinkOutput> run_nvlink(const Toolchain& toolchain, const Arch& arch,
                                            const std::vector<std::string>& cubins,
                                            const std::vector<std::string>& only, const std::stop_token& stop);

}  // namespace spillway
