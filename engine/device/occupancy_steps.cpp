#include "engine/device/occupancy_steps.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

using Part = int BlockDemand::*;

/// One architecture and demand, of which one part at a time is changed.
struct Calculator {
    int capability;
    BlockDemand demand;

    [[nodiscard]] Step with(Part part, int value) const {
        BlockDemand changed = demand;
        changed.*part = value;
        return {changed, occupancy_of(capability, changed).value_or(Occupancy{})};
    }

    [[nodiscard]] int blocks() const { return with(&BlockDemand::threads, demand.threads).occupancy.blocks_per_sm; }

    /// The greatest value from `least` to `most` with which that many blocks fit; one less than `least` if none.
    [[nodiscard]] int most_for(Part part, int least, int most, int wanted_blocks) const {
        const auto values = std::views::iota(least, std::max(least, most + 1));
        const auto fits = [&](int value) { return with(part, value).occupancy.blocks_per_sm >= wanted_blocks; };
        return least - 1 + static_cast<int>(std::ranges::partition_point(values, fits) - values.begin());
    }

    [[nodiscard]] std::optional<Step> lowered(Part part, int least, int wanted_blocks) const {
        const int value = most_for(part, least, demand.*part, wanted_blocks);
        return value < least ? std::nullopt : std::optional(with(part, value));
    }
};

std::optional<Step> better_block(const Calculator& now, const BlockLimits& limits) {
    const auto merit = [&](const Step& step) {
        return std::pair(step.occupancy.warps_per_sm, -std::abs(step.demand.threads - now.demand.threads));
    };
    Step best = now.with(&BlockDemand::threads, now.demand.threads);
    for (int threads = warp_size; threads <= limits.threads; threads += warp_size)
        best = std::ranges::max(best, now.with(&BlockDemand::threads, threads), {}, merit);
    return best.demand == now.demand ? std::nullopt : std::optional(best);
}

}  // namespace

std::vector<Step> next_steps(int capability, const BlockDemand& demand) {
    const auto limits = block_limits(capability);
    if (!limits) return {};
    const Calculator now{capability, demand};
    const int wanted = now.blocks() + 1;
    auto fewer = now.lowered(&BlockDemand::registers, 1, wanted);
    if (!fewer) fewer = now.lowered(&BlockDemand::shared_bytes, 0, wanted);
    const Calculator without_shared{capability, now.with(&BlockDemand::shared_bytes, 0).demand};
    if (const auto registers = without_shared.lowered(&BlockDemand::registers, 1, wanted); !fewer && registers)
        fewer = Calculator{capability, now.with(&BlockDemand::registers, registers->demand.registers).demand}.lowered(
            &BlockDemand::shared_bytes, 0, wanted);

    std::vector<Step> steps;
    for (const auto& step : {fewer, better_block(now, *limits)})
        if (step) steps.push_back(*step);
    return steps;
}

std::string describe(const Step& step, const BlockDemand& from) {
    std::vector<std::string> changes;
    if (const int fewer = from.registers - step.demand.registers; fewer > 0)
        changes.push_back(count_of(fewer, "register", "registers") + " fewer");
    if (const int less = from.shared_bytes - step.demand.shared_bytes; less > 0)
        changes.push_back(format_number(less) + " B less shared memory");
    if (step.demand.threads != from.threads) changes.push_back(fmt("A block of {} threads", step.demand.threads));
    return fmt("{} {} {}.", join(changes, " and "), changes.size() > 1 ? "give" : "gives",
               format_percent(step.occupancy.fraction));
}

std::vector<std::string> advice_on(int capability, const BlockDemand& demand) {
    const auto limits = block_limits(capability);
    if (!limits) return {};
    const Calculator now{capability, demand};
    std::vector<std::string> advice;
    for (const Step& step : next_steps(capability, demand)) advice.push_back(describe(step, demand));
    if (now.blocks() == 0) return advice;
    const int most = now.most_for(&BlockDemand::registers, demand.registers, limits->registers, now.blocks());
    if (most > demand.registers) advice.push_back(fmt("Up to {} registers cost no occupancy.", most));
    if (most == demand.registers && most < limits->registers)
        advice.push_back(fmt("1 register more gives {}.",
                             format_percent(now.with(&BlockDemand::registers, most + 1).occupancy.fraction)));
    return advice;
}

std::vector<int> paddings_for(int capability, const BlockDemand& demand, int most) {
    const auto limits = block_limits(capability);
    const Calculator now{capability, demand};
    const int levels = limits ? now.blocks() - 1 : 0;
    const int count = std::min(levels, most);
    std::vector<int> paddings;
    for (int i = count - 1; i >= 0; --i) {
        const int blocks = 1 + (count == 1 ? 0 : (i * (levels - 1) / (count - 1)));
        const int shared =
            now.most_for(&BlockDemand::shared_bytes, demand.shared_bytes, limits->shared_bytes, blocks + 1) + 1;
        const int padding = shared - demand.shared_bytes;
        if (shared <= limits->shared_bytes && !std::ranges::contains(paddings, padding)) paddings.push_back(padding);
    }
    return paddings;
}

OccupancyCurves occupancy_curves(int capability, const BlockDemand& demand) {
    const auto limits = block_limits(capability);
    if (!limits) return {};
    const Calculator now{capability, demand};
    OccupancyCurves curves;
    for (int registers = 1; registers <= limits->registers; ++registers)
        curves.registers.push_back(now.with(&BlockDemand::registers, registers));
    for (int threads = 1; threads <= limits->threads; ++threads)
        if (threads % warp_size == 0 || threads == demand.threads)
            curves.threads.push_back(now.with(&BlockDemand::threads, threads));
    for (int first = 0; first <= limits->shared_bytes;) {
        const int blocks =
            curves.shared.emplace_back(now.with(&BlockDemand::shared_bytes, first)).occupancy.blocks_per_sm;
        const int last = now.most_for(&BlockDemand::shared_bytes, first, limits->shared_bytes, blocks);
        curves.shared.push_back(now.with(&BlockDemand::shared_bytes, last));
        first = last + 1;
    }
    return curves;
}

std::vector<Step> register_steps(int capability, const BlockDemand& demand) {
    std::vector<Step> steps;
    for (const Step& step : occupancy_curves(capability, demand).registers) {
        if (!steps.empty() && steps.back().occupancy.fraction == step.occupancy.fraction) steps.pop_back();
        if (step.occupancy.blocks_per_sm > 0) steps.push_back(step);
    }
    return steps;
}

}  // namespace spillway
