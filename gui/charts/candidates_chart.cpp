#include "gui/charts/candidates_chart.hpp"

#include "engine/base/text.hpp"
#include "engine/results/measures.hpp"

namespace spillway::gui {

ChartData candidates_chart(const Results& results) {
    const Measure rate = rate_of(results);
    Panel panel{axis_for(Measure::occupancy), axis_for(rate)};
    std::optional<std::pair<double, std::size_t>> fastest;
    for (const Point& point : results.points) {
        const auto x = value_of(point, Measure::occupancy);
        const auto y = value_of(point, rate);
        if (point.status != Status::ok || point.same_as || !point.times || !x || !y) continue;
        const bool is_own = point.configuration.variant.empty();
        const std::string name(is_own ? "as written" : after(point.configuration.variant, ": "));
        const std::string summary = fmt("{}: {}", name, with_unit(*y, rate));
        if (!fastest || point.times->median_ms < fastest->first) fastest = {point.times->median_ms, panel.marks.size()};
        panel.marks.push_back({.x = *x,
                               .y = *y,
                               .label = is_own ? name : "",
                               .summary = summary,
                               .details = summary,
                               .spills = point.resources && point.resources->spills(),
                               .is_as_written = is_own});
    }
    if (fastest) panel.marks[fastest->second].is_best = true;
    return {.title = "Candidates for " + results.kernel,
            .footer = provenance(results),
            .legend = {{Mark{}, "candidate"},
                       {Mark{.spills = true}, "spills"},
                       {Mark{.is_best = true}, "fastest"},
                       {Mark{.is_as_written = true}, "as written"}},
            .panels = {std::move(panel)}};
}

}  // namespace spillway::gui
