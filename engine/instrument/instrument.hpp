#pragma once

#include "engine/compile/build.hpp"
#include "engine/instrument/operation.hpp"
#include "engine/launch/spec.hpp"

namespace spillway {

/// An instruction of the kernel, and the numbers of the counters that tell of it.
struct Site {
    int ptx_line = 0;
    Location location;
    Operation operation;
    std::string name;  // if it is not understood
    std::size_t executions = 0;
    std::optional<std::size_t> in_global;  // the executions whose access went to global memory
    std::optional<std::size_t> sectors;
    std::optional<std::size_t> bank_passes;
    std::optional<std::size_t> bytes_read;  // by a cp.async whose source size is known only as it runs
    std::optional<std::size_t> splits;      // of a conditional branch
};

struct Instrumented {
    ProfileLevel level = ProfileLevel::totals;
    std::string ptx;
    CounterTable table;
    std::vector<Site> sites;
};

/// Adds probes to the build's PTX, and holds the kernel to `registers` in place of its own bounds. The build's `sass`
/// tells which accesses ptxas merged; without it, bank conflicts are not counted.
[[nodiscard]] Result<Instrumented> instrument(const Build& build, const Kernel& kernel, ProfileLevel level,
                                              int registers, const Listing& sass = {});

}  // namespace spillway
