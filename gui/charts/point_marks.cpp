#include "gui/charts/point_marks.hpp"

#include <algorithm>
#include <set>

#include "engine/base/text.hpp"

namespace spillway::gui {

SeriesNames::SeriesNames(const Results& results, std::string (*label)(const Configuration&)) : name_of(label) {
    // A search has nearly as many programs as points.
    if (results.is_search()) name_of = [](const Configuration& configuration) { return configuration.variant; };
    for (const Point& point : results.points)
        if (index_of(point) == names.size()) names.push_back(name_of(point.configuration));
}

std::size_t SeriesNames::index_of(const Point& point) const {
    return std::ranges::find(names, name_of(point.configuration)) - names.begin();
}

Mark mark_for(const Results& results, std::size_t point, std::optional<std::size_t> best) {
    const Point& shown = results.points[point];
    return {.points = {point},
            .details = point_details(shown),
            .spills = shown.resources && shown.resources->spills(),
            .is_wrong = shown.status == Status::mismatch,
            .is_best = point == best,
            .is_padded = shown.configuration.padding_bytes > 0,
            .is_as_written = shown.configuration ==
                             (results.default_point ? results.default_point->configuration : Configuration{})};
}

void add_or_merge(std::vector<Mark>& marks, Mark mark, const Results& results) {
    const auto original = [&](const Mark& of) { return results.points[of.points[0]].same_as.value_or(of.points[0]); };
    const bool may_have_twin = results.points[mark.points[0]].same_as || marks.size() < 1000;
    const auto twin = !may_have_twin ? marks.end() : std::ranges::find_if(marks, [&](const Mark& other) {
        return other.x == mark.x && other.y == mark.y && original(other) == original(mark);
    });
    if (twin == marks.end()) return marks.push_back(std::move(mark));
    if (original(mark) == mark.points[0]) std::swap(mark, *twin);
    twin->points.insert(twin->points.end(), mark.points.begin(), mark.points.end());
    if (mark.is_best) twin->label = mark.label;
    twin->is_best = twin->is_best || mark.is_best;
    twin->is_as_written = twin->is_as_written || mark.is_as_written;
}

std::vector<LegendEntry> legend_for(const SeriesNames& series, const std::vector<Panel>& panels) {
    constexpr std::size_t most_series = 12;
    const auto has = [&](const auto& property) {
        return std::ranges::any_of(panels,
                                   [&](const Panel& panel) { return std::ranges::any_of(panel.marks, property); });
    };
    const auto& names = series.names;
    std::vector<LegendEntry> entries;
    for (std::size_t i = 0; i < std::min(names.size(), most_series); ++i)
        entries.push_back({Mark{.series = i}, !names[i].empty()  ? names[i]
                                              : names.size() > 1 ? "no variant"
                                                                 : "no spills"});
    if (names.size() > most_series) entries.push_back({{}, fmt("and {} more", names.size() - most_series)});
    if (has(&Mark::spills)) entries.push_back({Mark{.spills = true}, "spills"});
    if (has(&Mark::is_wrong)) entries.push_back({Mark{.is_wrong = true}, "wrong output"});
    if (has(&Mark::is_best)) entries.push_back({Mark{.is_best = true}, "fastest"});
    if (has(&Mark::is_as_written)) entries.push_back({Mark{.is_as_written = true}, "as written"});
    if (has([](const Mark& mark) { return to_integer(mark.label).has_value(); }))
        entries.push_back({{}, "numbers: caps"});
    const auto has_crowd = [](const Panel& panel) {
        std::set<double> places;
        for (const Mark& mark : panel.marks) places.insert(mark.x);
        return panel.x.ticks == Ticks::percent && places.size() < panel.marks.size() && !panel.has_dots();
    };
    if (std::ranges::any_of(panels, has_crowd)) entries.push_back({{}, "dotted: drawn aside, to be seen"});
    if (has(&Mark::is_padded)) entries.push_back({{}, "small: same code, shared memory padding (so less L1)"});
    return entries;
}

}  // namespace spillway::gui
