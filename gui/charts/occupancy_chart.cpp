#include "gui/charts/occupancy_chart.hpp"

#include "engine/base/text.hpp"
#include "engine/device/occupancy_steps.hpp"

namespace spillway::gui {

ChartData occupancy_chart(int capability, const BlockDemand& demand) {
    const auto occupancy = occupancy_of(capability, demand);
    if (!occupancy) return {};
    const auto panel = [&](const std::vector<Step>& steps, int BlockDemand::* part, Axis x, double unit) {
        Panel made{.x = std::move(x), .y = axis_for(Measure::occupancy)};
        Curve& curve = made.curves.emplace_back();
        for (const Step& step : steps)
            curve.points.emplace_back(step.demand.*part / unit, 100 * step.occupancy.fraction);
        made.marks.push_back(
            {.x = demand.*part / unit, .y = 100 * occupancy->fraction, .label = format_number(demand.*part / unit)});
        return made;
    };
    const OccupancyCurves curves = occupancy_curves(capability, demand);
    ChartData data{
        .title = fmt("Occupancy on {} with {} registers, {} threads and {} of shared memory", Arch{capability}.name(),
                     demand.registers, demand.threads, format_bytes(demand.shared_bytes)),
        .note = describe(*occupancy),
        .panels = {panel(curves.registers, &BlockDemand::registers, {"Registers", Ticks::powers_of_two}, 1),
                   panel(curves.threads, &BlockDemand::threads, {"Threads", Ticks::powers_of_two}, 1),
                   panel(curves.shared, &BlockDemand::shared_bytes, {"Shared (KiB)", Ticks::powers_of_two}, 1024)}};
    for (std::size_t i = 1; i < data.panels.size(); ++i) data.panels[i].y.is_shared = true;
    return data;
}

}  // namespace spillway::gui
