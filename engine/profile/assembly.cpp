#include "engine/profile/assembly.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/compile/nvlink.hpp"
#include "engine/system/process.hpp"

namespace spillway {

int registers_for_copy(const Build& build, const Kernel& kernel, const LaunchConfig& config) {
    const auto blocks_with = [&](int registers) {
        Resources resources = kernel.resources;
        resources.registers = registers;
        resources.is_lower_bound = false;  // of this cubin they are exact
        return occupancy_of(build.options.arch, resources, config).value_or(Occupancy{}).blocks_per_sm;
    };
    const int own = blocks_with(kernel.resources.registers);
    if (own > 0)
        for (int registers = max_registers; registers > lowest_cap; --registers)
            if (blocks_with(registers) >= (config.cooperative ? own : 1)) return registers;
    return std::max(kernel.resources.registers, lowest_cap);
}

Result<std::string> assemble_copy(const Toolchain& toolchain, const Build& build, const Kernel& kernel,
                                  const std::string& ptx, int registers, const std::stop_token& stop) {
    if (toolchain.ptxas.empty()) return ptx;
    SPILLWAY_LET(scratch, TempFolder::create());
    SPILLWAY_TRY(write_file(scratch.path() / "copy.ptx", ptx, Sync::no));
    Command command{{toolchain.ptxas, "copy.ptx", "-o", "copy.cubin", "-w", "-lineinfo",
                     "-arch=" + build.options.arch.name(), fmt("--maxrregcount={}", registers)},
                    scratch.path()};
    command.arguments.push_back(!build.functions.empty() ? "--compile-only" : "--entry=" + kernel.symbol);
    SPILLWAY_LET(finished, run(command, Seconds(120), stop));
    if (finished.status != 0)
        return fail(ErrorKind::failed,
                    fmt("ptxas rejected the instrumented kernel: {}", trim(finished.output).substr(0, 500)));
    SPILLWAY_LET(cubin, read_file(scratch.path() / "copy.cubin"));
    if (build.functions.empty() || is_relocatable(build.cubin)) return std::move(cubin);
    std::vector<std::string> cubins = build.linked_cubins;
    cubins.insert(cubins.begin(), std::move(cubin));
    SPILLWAY_LET(linked, run_nvlink(toolchain, build.options.arch, cubins, {}, stop));
    if (linked.cubin.empty())
        return fail(ErrorKind::failed, fmt("nvlink rejected the instrumented kernel: {}.", linked.problem));
    return std::move(linked.cubin);
}

}  // namespace spillway
