#include "gui/charts/heat_chart.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/sweep/caps.hpp"
#include "gui/charts/point_marks.hpp"

namespace spillway::gui {
namespace {

double place_of(std::vector<std::string>& names, const std::string& name) {
    if (!std::ranges::contains(names, name)) names.push_back(name);
    return static_cast<double>(std::ranges::find(names, name) - names.begin());
}

std::string cell_text(const Point& point, std::optional<double> value) {
    if (point.is_pending && !value) return "\u2026";
    if (point.status != Status::ok && point.status != Status::not_launched)
        return point.status == Status::mismatch         ? "wrong"
               : point.status == Status::invalid_launch ? "cannot"
                                                        : "failed";
    return value.transform(format_number).value_or("");
}

}  // namespace

ChartData heat_chart(const Results& results, Measure measure) {
    const auto has = [&](const auto& part) { return std::ranges::any_of(results.points, part, &Point::configuration); };
    const bool by_block = has([](const Configuration& configuration) { return configuration.block.has_value(); });
    const bool rows_have_caps =
        by_block && has([](const Configuration& configuration) { return configuration.cap.has_value(); });

    std::vector<std::size_t> shown;
    for (std::size_t i = 0; i < results.points.size(); ++i)
        if (results.points[i].configuration.padding_bytes == 0) shown.push_back(i);
    HeatMap map{.column_title = axis_title(by_block ? Measure::block : Measure::cap)};
    std::vector<Cap> caps;
    for (const std::size_t i : by_block ? std::vector<std::size_t>() : shown)
        caps.push_back(results.points[i].configuration.cap);
    std::ranges::sort(caps, {}, cap_rank);
    for (const Cap cap : caps) place_of(map.columns, to_string(cap));

    const auto best = best_point(results);
    for (const std::size_t i : shown) {
        const Configuration& configuration = results.points[i].configuration;
        HeatCell& cell = map.cells.emplace_back(heat_cell(results, i, best, measure));
        Configuration row = configuration.program();
        row.cap = configuration.cap;
        cell.mark.x = place_of(
            map.columns, by_block ? to_string(configuration.block.value_or(Dim3{})) : to_string(configuration.cap));
        cell.mark.y = place_of(map.rows, rows_have_caps               ? label_of(row)
                                         : program_label(row).empty() ? "as it is"
                                                                      : program_label(row));
    }
    return shaded_chart(results, std::move(map), measure, by_block ? "block size" : "register cap");
}

HeatCell heat_cell(const Results& results, std::size_t point, std::optional<std::size_t> best, Measure measure) {
    const Point& shown = results.points[point];
    const bool has_value = shown.status == Status::ok || shown.status == Status::not_launched;
    HeatCell cell{mark_for(results, point, best), has_value ? value_of(shown, measure) : std::nullopt};
    cell.mark.label = cell_text(shown, cell.shade);
    return cell;
}

ChartData shaded_chart(const Results& results, HeatMap map, Measure measure, std::string_view by) {
    std::vector<double> values;
    for (const HeatCell& cell : map.cells)
        if (cell.shade) values.push_back(*cell.shade);
    // Shades are in proportion to the value, so that a difference of 1% does not look like a cliff.
    const auto [least, most] = values.empty() ? std::ranges::min_max_result{0.0, 0.0} : std::ranges::minmax(values);
    for (HeatCell& cell : map.cells)
        if (cell.shade)
            cell.shade = most <= 0 ? 0 : measure == Measure::time ? least / *cell.shade : *cell.shade / most;

    ChartData data{.title = fmt("{}: {} by {}", subject_of(results), in_sentence(measure), by),
                   .footer = provenance(results),
                   .legend = {{{},
                               fmt("{}; a stronger colour is {}{}{}", axis_title(measure),
                                   measure == Measure::time ? "less" : "more",
                                   has_times(results) ? "; the fastest has a frame" : "",
                                   std::ranges::any_of(map.cells, [](const HeatCell& cell) { return cell.mark.spills; })
                                       ? "; *: spills"
                                       : "")}},
                   .heat_map = std::move(map)};
    return data;
}

}  // namespace spillway::gui
