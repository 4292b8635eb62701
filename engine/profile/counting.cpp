#include "engine/profile/counting.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/compile/nvlink.hpp"
#include "engine/instrument/totals.hpp"
#include "engine/listing/sass.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway {
namespace {

/// The most registers with which the copy still launches. A cooperative grid needs all the blocks that the build
/// fits on a multiprocessor; any other needs one.
int registers_for(const Build& build, const Kernel& kernel, const LaunchConfig& config) {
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

Result<std::string> assemble(const Toolchain& toolchain, const Build& build, const Kernel& kernel,
                             const std::string& ptx, int registers, const std::stop_token& stop) {
    SPILLWAY_LET(scratch, TempFolder::create());
    SPILLWAY_TRY(write_file(scratch.path() / "copy.ptx", ptx));
    Command command{{toolchain.ptxas, "copy.ptx", "-o", "copy.cubin", "-w", "-arch=" + build.options.arch.name(),
                     fmt("--maxrregcount={}", registers)},
                    scratch.path()};
    command.arguments.push_back(!build.functions.empty() ? "--compile-only" : "--entry=" + kernel.symbol);
    SPILLWAY_LET(finished, run(command, Seconds(120), stop));
    if (finished.status != 0)
        return fail(
            ErrorKind::failed,
            fmt("ptxas rejected the instrumented kernel: {} Declare the work under [work] in the experiment file.",
                trim(finished.output).substr(0, 500)));
    SPILLWAY_LET(cubin, read_file(scratch.path() / "copy.cubin"));
    if (build.functions.empty() || is_relocatable(build.cubin)) return std::move(cubin);
    std::vector<std::string> cubins = build.linked_cubins;
    cubins.insert(cubins.begin(), std::move(cubin));
    SPILLWAY_LET(linked, run_nvlink(toolchain, build.options.arch, cubins, {}, stop));
    if (linked.cubin.empty())
        return fail(ErrorKind::failed, fmt("nvlink rejected the instrumented kernel: {}.", linked.problem));
    return std::move(linked.cubin);
}

}  // namespace

Result<CountingCopy> make_counting_copy(const Toolchain& toolchain, const Build& build, const Kernel& kernel,
                                        const LaunchConfig& config, ProfileLevel level, const std::stop_token& stop) {
    CountingCopy copy;
    Listing sass;
    if (level == ProfileLevel::lines) {
        if (build.options.arch.capability < 70)
            return fail(ErrorKind::missing, "Counts for each line need compute capability 7.0 or later.");
        auto listed = list_sass(toolchain, build, kernel, stop);
        if (!listed && listed.error().kind == ErrorKind::cancelled) return std::unexpected(listed.error());
        if (!listed) copy.remarks.push_back("Bank conflicts were not counted. " + listed.error().message);
        sass = std::move(listed).value_or(Listing());
    }
    const int registers = registers_for(build, kernel, config);
    SPILLWAY_LET(instrumented, instrument(build, kernel, level, registers, sass));
    SPILLWAY_LET(image, toolchain.ptxas.empty()
                            ? instrumented.ptx
                            : assemble(toolchain, build, kernel, instrumented.ptx, registers, stop));
    copy.image = std::move(image);
    copy.instrumented = std::make_shared<const Instrumented>(std::move(instrumented));
    return copy;
}

Result<Counts> count_launch(Launcher& launcher, const CountingCopy& copy, const Build& build, const Kernel& kernel,
                            const LaunchPlan& plan, const std::stop_token& stop) {
    const CounterTable& table = copy.instrumented->table;
    const Launch plain{build.cubin, kernel.symbol, plan.call};
    SPILLWAY_LET(counted,
                 launcher.count({plain, copy.image, table, plan.timing.timeout_seconds, plan.tolerance}, stop));
    if (!counted.mismatch.empty())
        return fail(
            ErrorKind::failed,
            fmt("The counts are withheld, as the instrumented launch gave a different output: {} Look for a race or a "
                "use of the clock, or declare the work under [work] in the experiment file.",
                counted.mismatch));
    if (counted.counters.size() != table.counters)
        return fail(ErrorKind::failed, "The worker returned the wrong number of counters.");
    Counts counts = add_up(*copy.instrumented, counted.counters);
    counts.remarks = copy.remarks;
    counts.remarks.insert(counts.remarks.end(), counted.remarks.begin(), counted.remarks.end());
    return counts;
}

}  // namespace spillway
