#include "gui/charts/point_marks.hpp"

#include <algorithm>

#include "engine/base/text.hpp"

namespace spillway::gui {
namespace {

std::string point_summary(const Point& point) {
    std::vector<std::string> parts;
    if (point.times) parts.push_back(format_number(point.times->median_ms) + " ms");
    if (point.resources)
        parts.push_back(point.resources->marked(std::to_string(point.resources->registers)) + " registers");
    if (point.resources && point.resources->spills()) parts.emplace_back("spills");
    if (point.status == Status::mismatch) parts.emplace_back("wrong output");
    return label_of(point.configuration) + ": " + join(parts, ", ");
}

}  // namespace

SeriesNames::SeriesNames(const Results& results, std::string (*label)(const Configuration&)) : name_of(label) {
    // A search has nearly as many programs as points.
    if (results.is_search()) name_of = [](const Configuration& configuration) { return configuration.variant; };
    for (const Point& point : results.points)
        if (const auto [entry, is_new] = indices_.try_emplace(name_of(point.configuration), names.size()); is_new)
            names.push_back(entry->first);
}

std::size_t SeriesNames::index_of(const Point& point) const {
    return indices_.at(name_of(point.configuration));
}

Mark mark_for(const Results& results, std::size_t point, std::optional<std::size_t> best) {
    const Point& shown = results.points[point];
    return {.point = point,
            .summary = point_summary(shown),
            .details = point_details(shown),
            .spills = shown.resources && shown.resources->spills(),
            .is_wrong = shown.status == Status::mismatch,
            .is_best = point == best,
            .is_padded = shown.configuration.padding_bytes > 0,
            .is_as_written = shown.configuration ==
                             (results.default_point ? results.default_point->configuration : Configuration{})};
}

std::vector<LegendEntry> legend_for(const SeriesNames& series, const std::vector<Panel>& panels,
                                    std::string_view numbers) {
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
        entries.push_back({{}, fmt("labels are {}", numbers)});
    if (has(&Mark::is_padded)) entries.push_back({{}, "small marks: with shared memory padding"});
    return entries;
}

}  // namespace spillway::gui
