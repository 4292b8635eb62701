#include "gui/charts/roofline_chart.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"
#include "gui/charts/point_marks.hpp"

namespace spillway::gui {
namespace {

void add_roofs(ChartData& data, const Ceilings& ceilings) {
    Panel& panel = data.panels.front();
    const double slope = std::log10(ceilings.memory_gb_per_s);
    const bool needs_tensor_roofs =
        std::ranges::any_of(panel.marks, [&](const Mark& mark) { return mark.y > std::log10(ceilings.single_gflops); });
    std::vector<double> reach{std::log10(ceilings.double_gflops) - slope - 1,
                              std::log10(ceilings.half_gflops.value_or(ceilings.single_gflops)) - slope + 1};
    if (needs_tensor_roofs && ceilings.tensor_half_gflops)
        reach.push_back(std::log10(*ceilings.tensor_half_gflops) - slope + 1);
    for (const Mark& mark : panel.marks) reach.insert(reach.end(), {mark.x - 0.3, mark.x + 1});
    const auto [left, right] = std::ranges::minmax(reach);

    for (const auto& [name, gflops] :
         {std::pair<const char*, std::optional<double>>{"half", ceilings.half_gflops},
          {"single", ceilings.single_gflops},
          {"double", ceilings.double_gflops},
          {"tensor half", needs_tensor_roofs ? ceilings.tensor_half_gflops : std::nullopt},
          {"tensor tf32", needs_tensor_roofs ? ceilings.tensor_tf32_gflops : std::nullopt}}) {
        if (!gflops) continue;
        const double top = std::log10(*gflops);
        panel.curves.push_back({.stroke = Stroke::faint,
                                .points = {{left, left + slope}, {top - slope, top}, {right, top}},
                                .label = fmt("{} {}", name, format_number(*gflops))});
    }
    data.legend.push_back({{}, fmt("the slope: {} GB/s", format_number(ceilings.memory_gb_per_s))});
}

}  // namespace

ChartData roofline_chart(const Results& results) {
    const bool has_dram = std::ranges::all_of(results.points, [](const Point& point) {
        return point.status != Status::ok || value_of(point, Measure::dram) > 0;
    });
    const SeriesNames series(results, series_label);
    const auto best = best_point(results);
    Panel panel{
        {has_dram ? "FLOP per byte of DRAM traffic" : "FLOP per byte requested from global memory", Ticks::logarithmic},
        {"GFLOP/s", Ticks::logarithmic}};
    for (std::size_t i = 0; i < results.points.size(); ++i) {
        const Point& point = results.points[i];
        const auto gflops = value_of(point, Measure::gflops);
        const double bytes = has_dram ? value_of(point, Measure::dram).value_or(0) * 1e6
                                      : point.counted.value_or(CountedWork{}).global_bytes;
        if (!gflops || bytes <= 0 || !point.resources) continue;
        Mark mark = mark_for(results, i, best);
        mark.series = series.index_of(point);
        mark.x = std::log10(*point.work.flops / bytes);
        mark.y = std::log10(*gflops);
        mark.details += fmt("\n{} FLOP a byte", format_number(*point.work.flops / bytes));
        if (!mark.is_padded) mark.label = std::to_string(point.resources->registers);
        panel.marks.push_back(std::move(mark));
    }

    ChartData data{
        .title = subject_of(results) + ": roofline", .footer = provenance(results), .panels = {std::move(panel)}};
    data.legend = legend_for(series, data.panels, "registers");
    if (!has_dram) data.footer += ". Bytes are before any cache, and without spills";
    if (results.ceilings)
        add_roofs(data, *results.ceilings);
    else
        data.legend.push_back({{}, "this GPU's peak rates were not measured"});
    return data;
}

}  // namespace spillway::gui
