#include "engine/profile/counting.hpp"

#include "engine/base/text.hpp"
#include "engine/instrument/totals.hpp"
#include "engine/listing/sass.hpp"
#include "engine/profile/assembly.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway {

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
    const int registers = registers_for_copy(build, kernel, config);
    SPILLWAY_LET(instrumented, instrument(build, kernel, level, registers, sass));
    auto image = assemble_copy(toolchain, build, kernel, instrumented.ptx, registers, stop);
    if (!image)
        return fail(image.error().kind,
                    image.error().message + " Declare the work under [work] in the experiment file.");
    copy.image = std::move(*image);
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
