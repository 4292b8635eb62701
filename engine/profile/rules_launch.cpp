#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/device/launch_resources.hpp"
#include "engine/device/occupancy_steps.hpp"
#include "engine/listing/instruction.hpp"
#include "engine/profile/rules.hpp"

namespace spillway {
namespace {

void check_block_size(int capability, const BlockDemand& demand, const Occupancy& now, Findings& findings) {
    const int lanes = (demand.threads + warp_size - 1) / warp_size * warp_size;
    if (const double idle = 1 - (static_cast<double>(demand.threads) / lanes); idle >= 0.1)
        findings.push_back({FindingKind::block_size,
                            {},
                            fmt("A block of {} takes {} lanes, so {} of them never work.",
                                count_of(demand.threads, "thread", "threads"), lanes, format_percent(idle)),
                            fmt("Try a multiple of 32, such as {}.", std::max(lanes, 128)),
                            idle});

    // How a kernel's shared memory would change with its block is not known, so it is taken to grow and not shrink.
    for (const int threads : {256, 128, 512, 64}) {
        BlockDemand other = demand;
        other.threads = threads;
        other.shared_bytes = std::max(demand.shared_bytes, demand.shared_bytes * threads / demand.threads);
        const double fraction = occupancy_of(capability, other).value_or(Occupancy{}).fraction;
        if (fraction < 1.3 * now.fraction) continue;
        findings.push_back({FindingKind::block_size,
                            {},
                            fmt("Blocks of {} threads allow {} occupancy, and blocks of {} would allow {}.",
                                demand.threads, format_percent(now.fraction), threads, format_percent(fraction)),
                            "Sweep the block size to see whether that pays.",
                            0.5 * (1 - (now.fraction / fraction))});
        return;
    }
}

void check_step(const KernelFacts& facts, const BlockDemand& demand, Findings& findings) {
    if (facts.kernel.resources.spills()) return;
    for (const Step& step : next_steps(facts.build.options.arch.capability, demand)) {
        const int registers = step.demand.registers;
        const int fewer = demand.registers - registers;
        if (fewer <= 0 || fewer > demand.registers / 8 || registers < lowest_cap ||
            step.demand.shared_bytes != demand.shared_bytes)
            continue;
        Finding finding{FindingKind::occupancy_step,
                        {},
                        fmt("It takes {} registers. {}", demand.registers, describe(step, demand)),
                        fmt("Sweep with a cap of {} to see whether that pays.", registers),
                        0.05};
        if (const auto& measured = facts.step) {
            const double saved = 1 - (measured->step_time_ms / measured->time_ms);
            const bool pays = saved > 0.02;
            finding.evidence += fmt(" The sweep showed that {}: {} ms with {} registers, against {} ms.",
                                    pays ? "it pays" : "it does not pay", format_number(measured->step_time_ms),
                                    measured->step_registers, format_number(measured->time_ms));
            finding.advice = pays ? fmt("Hold it to {0} registers, as with __maxnreg__({0}), and measure again.",
                                        measured->step_registers)
                                  : "Leave the registers as they are.";
            finding.weight = pays ? saved : 0;
            if (facts.time != nullptr) finding.time_share = finding.weight;
        }
        findings.push_back(std::move(finding));
    }
}

void check_grid_size(const LaunchConfig& config, const Gpu& gpu, Findings& findings) {
    const double idle = 1 - (config.grid.volume() / gpu.multiprocessors);
    if (idle < 0.1) return;
    findings.push_back({FindingKind::small_grid,
                        {},
                        fmt("The grid has {} for the {} multiprocessors of the {}, so {} of them have no work.",
                            count_of(static_cast<std::uint64_t>(config.grid.volume()), "block", "blocks"),
                            gpu.multiprocessors, gpu.name, format_percent(idle)),
                        "Divide the work among more blocks, or measure a larger problem.",
                        idle});
}

/// Whether it has found one. Then a cap is not the first thing to try.
bool check_flags(const KernelFacts& facts, Findings& findings) {
    const CompileOptions& options = facts.build.options;
    const auto is_debug = [](const std::string& flag) { return flag == "-G" || flag.ends_with("-device-debug"); };
    const auto is_call = [](const ListingLine& line) { return opcode_of(line.text).starts_with("CALL.ABS"); };
    const int registers = facts.kernel.resources.registers;
    if (std::ranges::any_of(options.flags, is_debug))
        findings.push_back({FindingKind::build_flag,
                            {},
                            fmt("-G turns off the optimization of device code, so its {} registers and its speed are "
                                "not those of a release build.",
                                registers),
                            "Use -lineinfo in its place.",
                            1});
    else if (options.relocatable && facts.sass != nullptr && std::ranges::any_of(*facts.sass, is_call))
        findings.push_back({FindingKind::build_flag,
                            {},
                            fmt("It takes {} registers with -rdc, under which the functions that it calls are compiled "
                                "apart from it, as are the "
                                "compiler's own for division.",
                                registers),
                            "If it calls nothing in another file, build it without -rdc. Otherwise try -dlto.",
                            0.3});
    else
        return false;
    return true;
}

void check_resources(const Survey& survey, Findings& findings) {
    const KernelFacts& facts = survey.facts;
    const Kernel& kernel = facts.kernel;
    const int capability = facts.build.options.arch.capability;
    const auto add = [&](FindingKind kind, const std::optional<LaunchProblem>& problem) {
        if (problem) findings.push_back({kind, {}, problem->cause, problem->remedy, 1, {}, problem->attribute});
    };
    if (const auto config = survey.config())
        add(FindingKind::cannot_launch, why_block_does_not_fit(capability, demand_of(kernel.resources, *config)));
    add(FindingKind::launch_bounds,
        why_bounds_cannot_hold(capability, kernel.entry.max_threads.value_or(1), kernel.entry.min_blocks.value_or(1)));
    constexpr int large_frame_bytes = 4096;
    if (const int bytes = kernel.resources.total_frame().stack_bytes; bytes >= large_frame_bytes)
        if (const std::string reserved = stack_reservation(capability, bytes, facts.gpu); !reserved.empty())
            findings.push_back(
                {FindingKind::large_stack,
                 {},
                 reserved,
                 "Shrink its local arrays, or give it a buffer in global memory for the threads that you launch.",
                 0.1});
}

}  // namespace

void check_launch(const Survey& survey, Findings& findings) {
    const KernelFacts& facts = survey.facts;
    if (facts.plan != nullptr && facts.gpu != nullptr) check_grid_size(facts.plan->call.config, *facts.gpu, findings);
    check_resources(survey, findings);
    const bool has_flag = check_flags(facts, findings);
    const auto config = survey.config();
    const Resources& resources = facts.kernel.resources;
    const auto occupancy = config ? occupancy_of(facts.build.options.arch, resources, *config) : std::nullopt;
    if (!occupancy || occupancy->blocks_per_sm == 0) return;
    const BlockDemand demand = demand_of(resources, *config);
    check_block_size(facts.build.options.arch.capability, demand, *occupancy, findings);
    if (!has_flag) check_step(facts, demand, findings);
}

}  // namespace spillway
