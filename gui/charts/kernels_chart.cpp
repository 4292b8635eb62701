#include "gui/charts/kernels_chart.hpp"

#include "engine/base/text.hpp"

namespace spillway::gui {

ChartData kernels_chart(const std::vector<KernelSpot>& spots) {
    Panel panel{.x = axis_for(Measure::registers), .y = axis_for(Measure::occupancy), .merges_marks = false};
    for (const auto& [registers, occupancy, count, spilling] : spots)
        panel.marks.push_back(
            {.point = panel.marks.size(),
             .series = spilling > 0 ? 1U : 0U,
             .x = static_cast<double>(registers),
             .y = 100 * occupancy,
             .details =
                 fmt("{} with {} registers and {} occupancy{}", count_of(count, "kernel", "kernels"), registers,
                     format_percent(occupancy), spilling > 0 ? "; " + count_of(spilling, "spills", "spill") : ""),
             .spills = spilling > 0});
    return {.legend = {{Mark{}, "no known spills"},
                       {Mark{.series = 1, .spills = true}, "some spill"},
                       {{}, "click a mark to list its kernels"}},
            .panels = {std::move(panel)}};
}

}  // namespace spillway::gui
