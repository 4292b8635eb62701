#include "gui/charts/search_charts.hpp"

#include "engine/base/text.hpp"
#include "engine/report/point_details.hpp"
#include "engine/sweep/parameters.hpp"
#include "gui/charts/heat_chart.hpp"
#include "gui/charts/point_marks.hpp"

namespace spillway::gui {
namespace {

/// Those that were asked for, then those that matter most.
std::vector<Parameter> in_order_of_interest(const Results& results, const Axes& axes) {
    std::vector<Parameter> parameters = varied_parameters(results);
    std::vector<std::string> order{axes.columns, axes.rows};
    if (axes.columns.empty() || axes.rows.empty() || axes.columns == axes.rows)
        for (const ParameterEffect& effect : parameter_effects(results)) order.push_back(effect.name);
    std::ranges::stable_sort(parameters, {},
                             [&](const Parameter& each) { return std::ranges::find(order, each.name); });
    if (parameters.size() > 1 && axes.columns.empty() && parameters[0].name == axes.rows)
        std::swap(parameters[0], parameters[1]);
    return parameters;
}

}  // namespace

ChartData progress_chart(const Results& results) {
    Panel panel{{"Points tried", Ticks::whole}, {axis_title(Measure::time), Ticks::logarithmic}};
    const auto best = best_point(results);
    Curve least;
    for (std::size_t i = 0; i < results.points.size(); ++i) {
        if (!cost_of(results.points[i])) continue;
        Mark& mark = panel.marks.emplace_back(mark_for(results, i, best));
        mark.x = static_cast<double>(i + 1);
        mark.y = std::log10(results.points[i].times->median_ms);
        if (mark.is_best) mark.label = format_number(results.points[i].times->median_ms) + " ms";
        if (!least.points.empty() && mark.y >= least.points.back().second) continue;
        if (!least.points.empty()) least.points.emplace_back(mark.x, least.points.back().second);
        least.points.emplace_back(mark.x, mark.y);
    }
    if (!least.points.empty()) least.points.emplace_back(panel.marks.back().x, least.points.back().second);
    panel.curves.push_back(least);
    if (const auto& own = results.default_point; own && cost_of(*own)) {
        const double y = std::log10(own->times->median_ms);
        panel.curves.push_back({0, Stroke::dashed, {{1, y}, {static_cast<double>(results.points.size()), y}}});
    }
    ChartData data{.title = subject_of(results) + ": the best time against the points tried",
                   .footer = provenance(results)};
    data.legend = {
        {Mark{}, "no spills"},
        {Mark{.spills = true}, "spills"},
        {Mark{.is_best = true}, "fastest"},
        {{},
         panel.curves.size() > 1 ? "line: the best so far; dashed: the source as written" : "line: the best so far"}};
    data.panels.push_back(std::move(panel));
    return data;
}

ChartData importance_chart(const Results& results) {
    const auto effects = parameter_effects(results);
    HeatMap map{
        .column_title = "Share of the change in speed near the fastest points", .columns = {""}, .has_bars = true};
    for (const ParameterEffect& effect : effects) {
        const std::string others =
            effect.loss ? fmt("; others tried were {:.0f}% slower or more", 100 * *effect.loss) : "";
        const std::string label = fmt("{:.0f}%  (best: {}{})", 100 * effect.share, effect.best_value, others);
        map.cells.push_back(
            {{.y = static_cast<double>(map.rows.size()), .label = label, .details = effect.name + ": " + label},
             effect.share / effects.front().share});
        map.rows.push_back(effect.name);
    }
    return {.title = subject_of(results) + ": which parameters matter",
            .footer = provenance(results),
            .legend = {{{}, "Shares are estimated by the search's model; the figures in brackets are measured"}},
            .heat_map = std::move(map)};
}

ChartData parameters_chart(const Results& results, const Axes& axes) {
    const std::vector<Parameter> parameters = in_order_of_interest(results, axes);
    if (parameters.size() < 2) return {};
    const Parameter& columns = parameters[0];
    const Parameter& rows = parameters[1];
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> fastest;
    const auto best = best_point(results);
    const auto rank = [&](std::size_t i) { return i == best ? 0 : cost_of(results.points[i]).value_or(HUGE_VAL); };
    for (std::size_t i = 0; i < results.points.size(); ++i) {
        const auto x = value_index(columns, results.points[i]);
        const auto y = value_index(rows, results.points[i]);
        if (!x || !y || results.points[i].configuration.padding_bytes > 0) continue;
        std::size_t& kept = fastest.try_emplace({*x, *y}, i).first->second;
        if (rank(i) < rank(kept)) kept = i;
    }
    const Measure measure = axes.y.value_or(has_times(results) ? rate_of(results) : Measure::occupancy);
    HeatMap map{.column_title = columns.name, .columns = columns.values};
    for (const std::string& value : rows.values) map.rows.push_back(fmt("{} = {}", rows.name, value));
    for (const auto& [place, point] : fastest) {
        HeatCell& cell = map.cells.emplace_back(heat_cell(results, point, best, measure));
        cell.mark.x = static_cast<double>(place.first);
        cell.mark.y = static_cast<double>(place.second);
    }
    ChartData data = shaded_chart(results, std::move(map), measure, fmt("{} and {}", columns.name, rows.name));
    data.legend.push_back({{}, "each cell is its fastest point; blank: not tried"});
    return data;
}

}  // namespace spillway::gui
