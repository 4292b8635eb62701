#include "engine/report/resources.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"
#include "engine/device/occupancy_steps.hpp"

namespace spillway {
namespace {

std::string as_bytes(double bytes) {
    return format_bytes(static_cast<std::uint64_t>(bytes));
}

/// Of the four gauges, in their order.
std::array<std::optional<double>, 4> figures_of(const Inspection& seen) {
    if (seen.kernel == nullptr) return {};
    const Resources& used = seen.kernel->resources;
    return {used.registers, used.total_frame().stack_bytes,
            used.shared_bytes + seen.config.value_or(LaunchConfig{}).shared_bytes,
            seen.occupancy.transform([](const Occupancy& known) { return known.fraction; })};
}

/// Fills the bar of one part of a block's demand, and says how far the next step is: up in occupancy if less of this
/// part gives one, and else down.
void add_steps(Gauge& gauge, const std::vector<Step>& curve, int BlockDemand::* part, const Step& now,
               std::string (*format)(double)) {
    if (curve.empty()) return;
    const int own = now.demand.*part;
    const char* unit = part == &BlockDemand::registers ? " registers" : "";
    const int blocks = now.occupancy.blocks_per_sm;
    const Step* better = nullptr;
    const Step* last_free = nullptr;
    for (const Step& step : curve) {
        if (step.demand.*part < own && step.occupancy.blocks_per_sm > blocks) better = &step;
        if (step.occupancy.blocks_per_sm == blocks) last_free = &step;
    }
    const double end = std::max(1.0, 1.25 * std::max(own, last_free != nullptr ? last_free->demand.*part : 0));
    gauge.fill = own / end;
    for (const auto& [step, next] : std::views::pairwise(curve))
        if (step.occupancy.blocks_per_sm != next.occupancy.blocks_per_sm && step.demand.*part < end)
            gauge.steps.push_back(step.demand.*part / end);
    if (better != nullptr) {
        const int more = better->occupancy.blocks_per_sm - blocks;
        gauge.hint = fmt("{}{} would fit {} per SM", format(better->demand.*part), unit,
                         more == 1 ? "one more block" : fmt("{} more blocks", more));
    } else if (last_free != nullptr) {
        gauge.hint = fmt("Up to {}{} would keep this occupancy", format(last_free->demand.*part), unit);
    }
}

void describe_local_memory(Gauge& gauge, const Resources& used) {
    const Frame frame = used.total_frame();
    gauge.is_alarming = used.spills() || used.unbounded_stack;
    gauge.fill = frame.stack_bytes / std::max(1.0, frame.stack_bytes + (4.0 * used.registers));
    if (frame.spills() || !frame.has_known_spills())
        gauge.hint = fmt("Spills: {} stored, {} loaded", format_spill(frame.spill_store_bytes),
                         format_spill(frame.spill_load_bytes));
    else
        gauge.hint = "No spills";
    if (!used.unbounded_stack) return;
    gauge.value = "unbounded";
    gauge.change.clear();
}

}  // namespace

std::array<Gauge, 4> gauges_of(const Inspection& now, const Inspection& before) {
    std::array<Gauge, 4> gauges{
        {{"Registers", "Registers per thread. The marks on the bar are the steps of occupancy."},
         {"Local memory",
          "The stack of a thread, with the functions that it calls: spills, arrays indexed at run time, and calls. The "
          "bar is its share of the "
          "thread's registers and frame together. Spill stores and loads count each instruction once, however often it "
          "runs."},
         {"Shared memory",
          "Static and dynamic shared memory per block. The marks on the bar are the steps of occupancy."},
         {"Occupancy", "The share of a multiprocessor's warps that can be resident at once."}}};
    auto& [registers, local, shared, occupancy] = gauges;
    constexpr std::array formats{format_number, format_plain_bytes, as_bytes, format_percent};
    const auto values = figures_of(now);
    const auto old_values = figures_of(before);
    for (const auto& [gauge, format, value, old] : std::views::zip(gauges, formats, values, old_values)) {
        if (value) gauge.value = &gauge == &occupancy ? format(*value) : now.kernel->resources.marked(format(*value));
        if (!value || !old || *value == *old) continue;
        gauge.change = (*value > *old ? "+" : "\u2212") + format(std::abs(*value - *old));
        gauge.got_worse = (*value > *old) != (&gauge == &occupancy);
    }
    if (now.kernel == nullptr) return gauges;

    const Resources& used = now.kernel->resources;
    describe_local_memory(local, used);
    shared.about += fmt("\nStatic: {}. Constant memory: {}. Named barriers: {}.", as_bytes(used.shared_bytes),
                        as_bytes(used.constant_bytes), used.barriers ? std::to_string(*used.barriers) : "unknown");
    if (!now.occupancy) return gauges;
    const Step own{demand_of(used, *now.config), *now.occupancy};
    const OccupancyCurves curves = occupancy_curves(now.build->options.arch.capability, own.demand);
    add_steps(registers, curves.registers, &BlockDemand::registers, own, format_number);
    add_steps(shared, curves.shared, &BlockDemand::shared_bytes, own, [](double bytes) {
        return bytes < 1024 ? as_bytes(bytes) : fmt("{} KiB", std::floor(bytes / 102.4) / 10);
    });
    occupancy.fill = own.occupancy.fraction;
    for (int blocks = 1; own.occupancy.blocks_per_sm > 0 && blocks * occupancy.fill / own.occupancy.blocks_per_sm < 1;
         ++blocks)
        occupancy.steps.push_back(blocks * occupancy.fill / own.occupancy.blocks_per_sm);
    occupancy.hint = fmt("{} threads{} per block, limited by {}", own.demand.threads,
                         now.block_is_guessed ? " (a guess)" : "", describe(own.occupancy.limiters));
    occupancy.about += fmt(" Here {} blocks, or {} warps.", own.occupancy.blocks_per_sm, own.occupancy.warps_per_sm);
    occupancy.is_alarming = own.occupancy.blocks_per_sm == 0;
    return gauges;
}

std::string remarks_on(const Inspection& inspection) {
    if (inspection.kernel == nullptr) return {};
    const Resources& used = inspection.kernel->resources;
    std::vector<std::string> remarks = notes_on(*inspection.build, *inspection.kernel);
    if (!cap_notes(*inspection.build, *inspection.kernel).empty()) remarks.insert(remarks.begin(), "The cap:");
    if (const auto fits = check_block_for(*inspection.kernel, inspection.config.value_or(LaunchConfig{}).block); !fits)
        remarks.push_back(fits.error().message);
    if (used.unbounded_stack)
        remarks.push_back(fmt("The kernel {}, so its stack has no bound; its own frame is {}.",
                              inspection.kernel->stack.recurses ? "recurses" : "calls alloca",
                              format_bytes(used.frame.stack_bytes)));
    for (const auto& [name, symbol, frame] : used.callees)
        if (frame != Frame{})
            remarks.push_back(fmt("Calls {}: stack {}, spill stores {}, spill loads {}.", name,
                                  format_bytes(frame.stack_bytes), format_spill(frame.spill_store_bytes),
                                  format_spill(frame.spill_load_bytes)));
    return join(remarks, " ");
}

}  // namespace spillway
