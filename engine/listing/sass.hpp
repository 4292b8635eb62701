#pragma once

#include <stop_token>
#include <string_view>

#include "engine/compile/build.hpp"
#include "engine/compile/toolchain.hpp"
#include "engine/listing/listing.hpp"
#include "engine/listing/pressure.hpp"

namespace spillway {

/// Reads the output of `nvdisasm -c -gi -gp`.
[[nodiscard]] Listing parse_sass(std::string_view output, Origins& origins);

/// Runs nvdisasm, which takes half a second however small the kernel, unless the cache has its output: show
/// counts and PTX first.
[[nodiscard]] Result<Listing> list_sass(const Toolchain& toolchain, const Build& build, const Kernel& kernel,
                                        const std::stop_token& stop = {});

/// The live registers of that listing, which take a second run of nvdisasm.
[[nodiscard]] Result<Pressure> list_pressure(const Toolchain& toolchain, const Build& build, const Kernel& kernel,
                                             const Listing& sass, const std::stop_token& stop = {});

struct Disassembly {
    Listing sass;
    Pressure pressure;  // empty unless it is asked for
};

enum class WithPressure { no, yes };

/// The same for any number of a build's kernels, from one run of nvdisasm, or from two side by side.
[[nodiscard]] Result<std::vector<Disassembly>> disassemble(const Toolchain& toolchain, const Build& build,
                                                           const std::vector<const Kernel*>& kernels,
                                                           WithPressure with_pressure,
                                                           const std::stop_token& stop = {});

}  // namespace spillway
