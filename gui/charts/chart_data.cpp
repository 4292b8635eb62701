#include "gui/charts/chart_data.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "engine/base/text.hpp"

namespace spillway::gui {
namespace {

double place_for_no_cap(const Results& results) {
    int largest = 0;
    for (const Point& point : results.points)
        largest = std::max(largest, point.cap.value_or(point.resources.value_or(Resources{}).registers));
    return (largest * 1.25) + 4;
}

Panel make_panel(const Results& results, const std::vector<std::string>& series, Measure x, Measure y, bool labelled) {
    Panel panel{x, y};
    const auto best = best_point(results);
    for (std::size_t i = 0; i < results.points.size(); ++i) {
        const Point& point = results.points[i];
        const auto position = [&](Measure measure) {
            if (measure == Measure::cap && !point.cap) return panel.no_cap_at = place_for_no_cap(results);
            return value_of(point, measure);
        };
        const auto at_x = position(x);
        const auto at_y = position(y);
        if (!at_x || !at_y || !point.resources) continue;
        const std::size_t original = point.same_as.value_or(i);
        const auto twin = std::ranges::find_if(panel.marks, [&](const Mark& mark) {
            return mark.x == *at_x && mark.y == *at_y &&
                   results.points[mark.points[0]].same_as.value_or(mark.points[0]) == original;
        });
        if (twin != panel.marks.end()) {
            twin->points.insert(point.same_as ? twin->points.end() : twin->points.begin(), i);
            twin->is_best |= i == best;
            continue;
        }
        panel.marks.push_back(
            {.points = {i},
             .series = static_cast<std::size_t>(std::ranges::find(series, to_string(point.variant)) - series.begin()),
             .x = *at_x,
             .y = *at_y,
             .x_spread = spread_of(point, x),
             .y_spread = spread_of(point, y),
             .label = labelled ? std::to_string(point.resources->registers) : "",
             .spills = point.resources->spills(),
             .is_wrong = point.status == Status::mismatch,
             .is_best = i == best});
    }
    return panel;
}

std::string in_sentence(Measure measure) {
    return measure == Measure::gflops || measure == Measure::gbps ? title_of(measure) : lower_case(title_of(measure));
}

}  // namespace

bool ChartData::has(bool Mark::* property) const {
    return std::ranges::any_of(panels, [&](const Panel& panel) { return std::ranges::any_of(panel.marks, property); });
}

bool ChartData::is_empty() const {
    return std::ranges::all_of(panels, [](const Panel& panel) { return panel.marks.empty(); });
}

ChartData chart_data(const Results& results, const Axes& axes) {
    ChartData data{.footer = provenance(results)};
    for (const Point& point : results.points)
        if (const auto name = to_string(point.variant); !std::ranges::contains(data.series, name))
            data.series.push_back(name);
    const bool has_times = std::ranges::any_of(
        results.points, [&](const Point& point) { return point.times || (results.gpu && point.is_pending); });
    if (!has_times && !axes.y) {
        const Measure x = axes.x.value_or(Measure::cap);
        for (const Measure y : {Measure::registers, Measure::spill_stores, Measure::occupancy})
            if (y != x) data.panels.push_back(make_panel(results, data.series, x, y, false));
        data.title = fmt("{}: registers, spills and occupancy against {}", results.kernel, in_sentence(x));
        data.why_no_times = results.why_not_launched;
        return data;
    }
    const Measure x = axes.x.value_or(has_times ? Measure::occupancy : Measure::cap);
    const Measure y = axes.y.value_or(rate_of(results));
    data.panels.push_back(make_panel(results, data.series, x, y, true));
    data.title = fmt("{}: {} against {}", results.kernel, in_sentence(y), in_sentence(x));
    return data;
}

std::vector<const Mark*> line_through(const Panel& panel, std::size_t series) {
    std::map<double, const Mark*> best;
    for (const Mark& mark : panel.marks) {
        if (mark.series != series || mark.is_wrong) continue;
        const Mark*& kept = best[mark.x];
        if (kept == nullptr || (panel.y == Measure::time ? mark.y < kept->y : mark.y > kept->y)) kept = &mark;
    }
    const auto marks = std::views::values(best);
    return {marks.begin(), marks.end()};
}

std::string point_details(const Point& point) {
    std::vector<std::string> lines{label_of(point)};
    if (point.resources) {
        const Frame& frame = point.resources->frame;
        lines.push_back(fmt("{} registers; stack {}", point.resources->registers, format_bytes(frame.stack_bytes)));
        if (frame.spills())
            lines.push_back(fmt("Spills: stores {}, loads {}", format_bytes(frame.spill_store_bytes),
                                format_bytes(frame.spill_load_bytes)));
        for (const Callee& callee : point.resources->callees)
            if (callee.frame.spills())
                lines.push_back(
                    fmt("Spills in {}: stores {}", callee.name, format_bytes(callee.frame.spill_store_bytes)));
    }
    if (point.occupancy)
        lines.push_back(fmt("Occupancy {}, limited by {}", format_percent(point.occupancy->fraction),
                            describe(point.occupancy->limiters)));
    if (point.times)
        lines.push_back(fmt("{} ms, the median of {}; quartiles {} and {}", format_number(point.times->median_ms),
                            point.times->samples_ms.size(), format_number(point.times->lower_quartile_ms),
                            format_number(point.times->upper_quartile_ms)));
    for (const Measure rate : {Measure::gflops, Measure::gbps, Measure::items})
        if (const auto value = value_of(point, rate)) lines.push_back(format_number(*value) + " " + in_sentence(rate));
    if (const auto comments = comments_on(point); !comments.empty()) lines.push_back(comments);
    return join(lines, "\n");
}

}  // namespace spillway::gui
