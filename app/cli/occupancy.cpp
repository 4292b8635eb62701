#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "engine/base/text.hpp"
#include "engine/device/occupancy_steps.hpp"
#include "engine/report/occupancy_json.hpp"
#include "engine/results/json.hpp"

namespace spillway::cli {
namespace {

/// "sm_90", or a compute capability such as "1.1".
Result<int> parse_capability(const std::string& text) {
    if (text.empty()) return Arch{}.capability;
    const bool is_dotted = text.size() > 2 && text[text.size() - 2] == '.';
    SPILLWAY_LET(arch, parse_arch(is_dotted ? "sm_" + replace_all(text, ".", "") : text));
    if (block_limits(arch.capability)) return arch.capability;
    std::vector<std::string> names;
    for (const int capability : known_capabilities()) names.push_back(Arch{capability}.name());
    return bad_input(fmt("The calculator does not know {}. It has: {}.", arch.name(), join(names, ", ")));
}

Result<> check_demand(int capability, const BlockDemand& demand) {
    const BlockLimits limits = *block_limits(capability);
    const auto refuse = [&](int asked, std::string_view what, int most) {
        return bad_input(
            fmt("{} {} is more than {} allows. The limit is {}.", asked, what, Arch{capability}.name(), most));
    };
    if (demand.threads > limits.threads) return refuse(demand.threads, "threads per block", limits.threads);
    if (demand.registers > limits.registers) return refuse(demand.registers, "registers a thread", limits.registers);
    return {};
}

}  // namespace

Result<int> occupancy(const Arguments& arguments, const Context& context) {
    SPILLWAY_LET(capability, parse_capability(arguments.source.arch));
    const BlockDemand& demand = arguments.demand;
    SPILLWAY_TRY(check_demand(capability, demand));
    const auto found = occupancy_of(capability, demand);
    if (!found)
        return fail(ErrorKind::missing, "The CUDA headers that Spillway was built with lack this architecture.");
    if (!arguments.chart.output.empty()) SPILLWAY_TRY(context.renderer->write_occupancy_chart(capability, arguments));
    std::vector<std::string> lines = advice_on(capability, demand);
    lines.insert(lines.begin(), describe(*found));
    print(arguments.json ? json_text(occupancy_json(capability, demand, *found)) : join(lines, "\n") + "\n");
    return exit_done;
}

}  // namespace spillway::cli
