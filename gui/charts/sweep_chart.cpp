#include "gui/charts/sweep_chart.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>

#include "engine/base/text.hpp"
#include "engine/sweep/verdict.hpp"
#include "gui/charts/heat_chart.hpp"
#include "gui/charts/point_marks.hpp"
#include "gui/charts/roofline_chart.hpp"

namespace spillway::gui {
namespace {

double place_for_no_cap(const Results& results) {
    int largest = 0;
    for (const Point& point : results.points)
        largest = std::max(largest, point.recipe.cap.value_or(point.resources.value_or(Resources{}).registers));
    return (largest * 1.25) + 4;
}

/// Joins the best sound mark at each x.
Curve curve_through(const Panel& panel, Curve curve, Measure y, const std::function<bool(const Mark&)>& belongs) {
    std::map<double, double> best;
    for (const Mark& mark : panel.marks) {
        if (mark.series != curve.series || mark.is_wrong || !belongs(mark)) continue;
        double& kept = best.try_emplace(mark.x, mark.y).first->second;
        kept = y == Measure::time ? std::min(kept, mark.y) : std::max(kept, mark.y);
    }
    curve.points.assign(best.begin(), best.end());
    return curve;
}

void add_curves(Panel& panel, const Results& results, std::size_t series, Measure y) {
    panel.curves.push_back(curve_through(panel, {series}, y, [](const Mark& mark) { return !mark.is_throttled; }));
    const auto throttled =
        std::ranges::find_if(panel.marks, [&](const Mark& mark) { return mark.series == series && mark.is_throttled; });
    if (throttled == panel.marks.end()) return;
    const Cap cap = results.points[throttled->points.front()].recipe.cap;
    panel.curves.push_back(curve_through(panel, {series, Stroke::dashed}, y, [&](const Mark& mark) {
        return std::ranges::contains(mark.points, cap,
                                     [&](std::size_t point) { return results.points[point].recipe.cap; });
    }));
}

Panel make_panel(const Results& results, const SeriesNames& series, Measure x, Measure y, bool labelled) {
    Panel panel{axis_for(x), axis_for(y)};
    const auto best = best_point(results);
    for (std::size_t i = 0; i < results.points.size(); ++i) {
        const Point& point = results.points[i];
        const auto position = [&](Axis& axis, Measure measure) {
            if (measure == Measure::cap && !point.recipe.cap) return axis.no_cap_at = place_for_no_cap(results);
            return value_of(point, measure);
        };
        const auto at_x = position(panel.x, x);
        const auto at_y = position(panel.y, y);
        const bool has_place =
            point.recipe.padding_bytes == 0 || panel.x.ticks == Ticks::percent || panel.y.ticks == Ticks::percent;
        if (!at_x || !at_y || !point.resources || !has_place) continue;
        Mark mark = mark_for(results, i, best);
        mark.series = series.index_of(point);
        mark.x = *at_x;
        mark.y = *at_y;
        mark.x_spread = spread_of(point, x);
        mark.y_spread = spread_of(point, y);
        if (labelled && !mark.is_throttled) mark.label = std::to_string(point.resources->registers);
        add_or_merge(panel.marks, std::move(mark), results);
    }
    for (std::size_t i = 0; i < series.names.size(); ++i) add_curves(panel, results, i, y);
    return panel;
}

template <class Part>
bool varies(const Results& results, const Part& part_of) {
    return std::ranges::any_of(results.points, [&](const Point& point) {
        return std::invoke(part_of, point.recipe) != std::invoke(part_of, results.points.front().recipe);
    });
}

ChartData chart_of_kind(const Results& results, const Axes& axes) {
    if (axes.kind == ChartKind::roofline) return roofline_chart(results);
    const bool has_times = std::ranges::any_of(
        results.points, [&](const Point& point) { return point.times || (results.gpu && point.is_pending); });
    const bool has_blocks = varies(results, &Recipe::block);
    const bool is_crossed = has_blocks && (varies(results, &Recipe::cap) || varies(results, &Recipe::program));
    if (axes.kind == ChartKind::heat_map || (axes.kind == ChartKind::usual && is_crossed && !axes.x))
        return heat_chart(results, axes.y.value_or(has_times ? rate_of(results) : Measure::occupancy));

    const bool blocks_lead = has_blocks && (!varies(results, &Recipe::cap) || axes.kind == ChartKind::lines);
    const Measure x = axes.x.value_or(blocks_lead ? Measure::block : has_times ? Measure::occupancy : Measure::cap);
    const SeriesNames series(results, x == Measure::block || !is_crossed ? program_label : series_label);
    ChartData data{.footer = provenance(results)};
    if (has_times || axes.y) {
        const Measure y = axes.y.value_or(rate_of(results));
        data.panels.push_back(make_panel(results, series, x, y, true));
        data.title = fmt("{}: {} against {}", subject_of(results), in_sentence(y), in_sentence(x));
    } else {
        for (const Measure y : {Measure::registers, Measure::spill_stores, Measure::occupancy})
            if (y != x) data.panels.push_back(make_panel(results, series, x, y, false));
        data.title = fmt("{}: registers, spills and occupancy against {}", subject_of(results), in_sentence(x));
        data.note = results.why_not_launched;
    }
    data.legend = legend_for(series, data.panels);
    return data;
}

}  // namespace

ChartData chart_data(const Results& results, const Axes& axes) {
    ChartData data = chart_of_kind(results, axes);
    if (const std::string basis = basis_of(results); !basis.empty())
        data.footer += ". " + basis.substr(0, basis.size() - 1);
    return data;
}

void add_ghost(ChartData& data, const ChartData& earlier) {
    const auto titles = [](const Panel& panel) { return std::pair(panel.x.title, panel.y.title); };
    if (data.panels.empty() || !std::ranges::equal(data.panels, earlier.panels, {}, titles, titles)) return;
    for (std::size_t i = 0; i < data.panels.size(); ++i)
        for (const Curve& curve : earlier.panels[i].curves)
            if (curve.stroke != Stroke::faint)
                data.panels[i].curves.push_back({.stroke = Stroke::ghost, .points = curve.points});
    data.legend.push_back({{}, "dotted: the sweep before"});
}

}  // namespace spillway::gui
