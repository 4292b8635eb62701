#include "gui/charts/sweep_chart.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>

#include "engine/base/text.hpp"
#include "engine/results/verdict.hpp"
#include "gui/charts/heat_chart.hpp"
#include "gui/charts/point_marks.hpp"
#include "gui/charts/roofline_chart.hpp"
#include "gui/charts/run_names.hpp"
#include "gui/charts/search_charts.hpp"

namespace spillway::gui {
namespace {

double place_for_no_cap(const std::vector<const Results*>& runs) {
    int largest = 0;
    for (const Results* run : runs)
        for (const Point& point : run->points)
            largest =
                std::max(largest, point.configuration.cap.value_or(point.resources.value_or(Resources{}).registers));
    return (largest * 1.25) + 4;
}

/// Joins the best mark at each x whose output was not wrong.
Curve curve_through(const std::vector<const Mark*>& marks, Curve curve, Measure y,
                    const std::function<bool(const Mark&)>& belongs) {
    std::map<double, double> best;
    for (const Mark* mark : marks) {
        if (mark->is_wrong || !belongs(*mark)) continue;
        double& kept = best.try_emplace(mark->x, mark->y).first->second;
        kept = y == Measure::time ? std::min(kept, mark->y) : std::max(kept, mark->y);
    }
    curve.points.assign(best.begin(), best.end());
    return curve;
}

void add_curves(Panel& panel, const Results& results, std::size_t series_count, Measure y) {
    std::vector<std::vector<const Mark*>> by_series(series_count);
    for (const Mark& mark : panel.marks) by_series[mark.series].push_back(&mark);
    const auto cap_of = [&](const Mark& mark) { return results.points[*mark.point].configuration.cap; };
    for (std::size_t series = 0; series < series_count; ++series) {
        const auto& marks = by_series[series];
        panel.curves.push_back(curve_through(marks, {series}, y, [](const Mark& mark) { return !mark.is_padded; }));
        if (const auto padded = std::ranges::find_if(marks, &Mark::is_padded); padded != marks.end())
            panel.curves.push_back(curve_through(marks, {series, Stroke::dashed}, y,
                                                 [&](const Mark& mark) { return cap_of(mark) == cap_of(**padded); }));
    }
}

template <class Part>
bool varies(const Results& results, const Part& part_of) {
    return std::ranges::any_of(results.points, [&](const Point& point) {
        return std::invoke(part_of, point.configuration) != std::invoke(part_of, results.points.front().configuration);
    });
}

/// In the verdict's words: by its cap, or where there is only one, the fastest by its variant.
std::string mark_label(const Results& results, const Point& point, const Mark& mark, bool has_caps) {
    const Cap cap = point.configuration.cap;
    if (results.is_search()) return mark.is_best ? "fastest" : "";
    if (!has_caps) return mark.is_best ? series_label(point.configuration) : "";
    return !cap ? "no cap" : mark.is_best ? fmt("cap {}", *cap) : std::to_string(*cap);
}

Panel make_panel(const Results& results, const SeriesNames& series, Measure x, Measure y, bool labelled,
                 double no_cap_at) {
    Panel panel{axis_for(x), axis_for(y)};
    const bool is_timed = has_times(results) || results.gpu;
    const auto best = is_timed ? best_point(results) : lowest_cap_without_spills(results);
    const bool has_caps = varies(results, &Configuration::cap);
    for (std::size_t i = 0; i < results.points.size(); ++i) {
        const Point& point = results.points[i];
        const auto position = [&](Axis& axis, Measure measure) {
            if (measure == Measure::cap && !point.configuration.cap) return axis.no_cap_at = no_cap_at;
            return value_of(point, measure);
        };
        const auto at_x = position(panel.x, x);
        const auto at_y = position(panel.y, y);
        const bool has_place = point.configuration.padding_bytes == 0 || panel.x.ticks == Ticks::percent ||
                               panel.y.ticks == Ticks::percent;
        if (!at_x || !at_y || !point.resources || !has_place) continue;
        Mark mark = mark_for(results, i, best);
        mark.series = series.index_of(point);
        mark.x = *at_x;
        mark.y = *at_y;
        mark.x_spread = spread_of(point, x);
        mark.y_spread = spread_of(point, y);
        if ((labelled || mark.is_best) && !mark.is_padded) mark.label = mark_label(results, point, mark, has_caps);
        panel.marks.push_back(std::move(mark));
    }
    add_curves(panel, results, series.names.size(), y);
    return panel;
}

/// Draws the other runs into the first's panels, as further series. Their marks pick nothing.
void add_overlays(ChartData& data, const std::vector<const Results*>& runs, SeriesNames& series, Measure x,
                  const std::vector<Measure>& ys) {
    const auto names = run_names(runs);
    series.names.clear();
    for (std::size_t run = 0; run < runs.size(); ++run) {
        const SeriesNames own(*runs[run], series.name_of);
        bool is_seen = run == 0;
        for (std::size_t i = 0; run > 0 && i < ys.size(); ++i) {
            Panel more = make_panel(*runs[run], own, x, ys[i], false, place_for_no_cap(runs));
            if (more.x.no_cap_at) data.panels[i].x = more.x;
            if (more.y.no_cap_at) data.panels[i].y = more.y;
            is_seen |= !more.marks.empty();
            for (Mark& mark : more.marks) {
                mark.point.reset();
                mark.series += series.names.size();
                mark.summary = names[run] + ", " + mark.summary;
                mark.details = names[run] + "\n" + mark.details;
                data.panels[i].marks.push_back(std::move(mark));
            }
            for (Curve& curve : more.curves) {
                curve.series += series.names.size();
                data.panels[i].curves.push_back(std::move(curve));
            }
        }
        for (const std::string& name : own.names)
            series.names.push_back(names[run] + (name.empty() ? "" : ": " + name) +
                                   (is_seen ? "" : " (no such values)"));
        if (const std::string origin = provenance(*runs[run]); !data.footer.contains(origin))
            data.footer += ". " + origin;
    }
}

/// Time, if a run that was timed lacks the first's rate.
Measure common_rate(const std::vector<const Results*>& runs) {
    const Measure rate = rate_of(*runs.front());
    const auto lacks_it = [rate](const Results* run) {
        return best_point(*run) && std::ranges::none_of(run->points, [rate](const Point& point) {
                   return value_of(point, rate).has_value();
               });
    };
    return std::ranges::any_of(runs, lacks_it) ? Measure::time : rate;
}

std::string subjects_of(const std::vector<const Results*>& runs) {
    std::vector<std::string> subjects;
    for (const Results* run : runs)
        if (!std::ranges::contains(subjects, subject_of(*run))) subjects.push_back(subject_of(*run));
    return join(subjects, ", ");
}

/// "256 threads per block", if all the points have that.
std::string common_block(const Results& results) {
    std::set<int> blocks;
    for (const Point& point : results.points)
        if (point.block) blocks.insert(*point.block);
    return blocks.size() == 1 ? fmt("{} threads per block", *blocks.begin()) : "";
}

ChartData chart_of_kind(const Results& results, const Axes& axes) {
    std::vector<const Results*> runs{&results};
    for (const auto& other : axes.overlays)
        if (other.get() != &results) runs.push_back(other.get());
    if (axes.kind == ChartKind::roofline) return roofline_chart(results);
    if (axes.kind == ChartKind::progress) return progress_chart(results);
    if (axes.kind == ChartKind::importance) return importance_chart(results);
    if (axes.kind == ChartKind::heat_map && (results.is_search() || !axes.columns.empty() || !axes.rows.empty()))
        return parameters_chart(results, axes);
    const bool has_times = std::ranges::any_of(
        results.points, [&](const Point& point) { return point.times || (results.gpu && point.is_pending); });
    const bool has_blocks = !results.is_search() && varies(results, &Configuration::block);
    const bool is_crossed =
        has_blocks && (varies(results, &Configuration::cap) || varies(results, &Configuration::program));
    if (axes.kind == ChartKind::heat_map ||
        (axes.kind == ChartKind::usual && is_crossed && !axes.x && runs.size() == 1))
        return heat_chart(results, axes.y.value_or(has_times ? rate_of(results) : Measure::occupancy));

    const bool blocks_lead = has_blocks && (!varies(results, &Configuration::cap) || axes.kind == ChartKind::lines);
    const Measure x = axes.x.value_or(blocks_lead           ? Measure::block
                                      : has_times           ? Measure::occupancy
                                      : results.is_search() ? Measure::registers
                                                            : Measure::cap);
    SeriesNames series(results, x == Measure::block || !is_crossed ? program_label : series_label);
    const bool is_one_panel = has_times || axes.y;
    std::vector<Measure> ys{axes.y.value_or(common_rate(runs))};
    if (!is_one_panel) {
        ys = {Measure::registers, Measure::spill_stores, Measure::occupancy};
        std::erase(ys, x);
    }
    ChartData data{.title = fmt("{}: {} against {}", subjects_of(runs),
                                is_one_panel ? in_sentence(ys[0]) : "registers, spills and occupancy", in_sentence(x)),
                   .footer = provenance(results)};
    for (const Measure y : ys)
        data.panels.push_back(make_panel(results, series, x, y, is_one_panel, place_for_no_cap(runs)));
    if (runs.size() > 1) add_overlays(data, runs, series, x, ys);
    data.legend = legend_for(series, data.panels, "caps");
    if (const auto best = std::ranges::find(data.legend, "fastest", &LegendEntry::text);
        !has_times && best != data.legend.end())
        best->text = "lowest cap with no spills";
    return data;
}

}  // namespace

ChartData chart_data(const Results& results, const Axes& axes) {
    ChartData data = chart_of_kind(results, axes);
    if (const std::string basis = basis_of(results); !basis.empty())
        data.footer += ". " + basis.substr(0, basis.size() - 1);
    for (const std::string& part : {axes.overlays.empty() ? common_block(results) : "", problem_size(results)})
        if (!part.empty()) data.footer.insert(0, part + " \u00B7 ");
    data.verdict = before(summary_of(results), "No times");
    return data;
}

void add_ghost(ChartData& data, const ChartData& earlier) {
    const auto titles = [](const Panel& panel) { return std::pair(panel.x.title, panel.y.title); };
    if (data.panels.empty() || !std::ranges::equal(data.panels, earlier.panels, {}, titles, titles)) return;
    for (std::size_t i = 0; i < data.panels.size(); ++i)
        for (const Curve& curve : earlier.panels[i].curves)
            if (curve.stroke != Stroke::faint)
                data.panels[i].curves.push_back({.stroke = Stroke::ghost, .points = curve.points});
    data.legend.push_back({{}, "dotted: the previous sweep"});
}

}  // namespace spillway::gui
