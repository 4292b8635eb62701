#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/compile/build.hpp"

namespace spillway {

/// One kernel's part of what `ptxas -v` prints. A figure that was not printed is unknown, never 0.
struct KernelReport {
    std::string symbol;
    std::optional<int> registers;
    std::optional<int> barriers;
    int shared_bytes = 0;                 // ptxas leaves it out of the "Used" line when it is 0
    std::map<std::string, Frame> frames;  // its own, and those of the callees compiled with it
};

struct PtxasReport {
    std::vector<KernelReport> kernels;
    std::map<std::string, Frame> frames;  // every function's, wherever it was listed
};

[[nodiscard]] PtxasReport parse_ptxas_report(std::string_view log);

/// One kernel's part of what `nvlink -v` prints.
struct LinkedKernel {
    std::string symbol;
    int registers = 0;
    int shared_bytes = 0;
    std::optional<int> stack_bytes;  // with its callees'
    std::optional<int> barriers;
};

[[nodiscard]] std::vector<LinkedKernel> parse_nvlink_report(std::string_view log);

}  // namespace spillway
