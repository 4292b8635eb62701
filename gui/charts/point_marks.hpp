#pragma once

#include "engine/report/point_details.hpp"
#include "gui/charts/chart_data.hpp"

namespace spillway::gui {

// What the charts of a sweep share.

/// The names of the series, in the order of their first points.
struct SeriesNames {
    SeriesNames(const Results& results, std::string (*label)(const Configuration&));
    [[nodiscard]] std::size_t index_of(const Point& point) const;

    std::string (*name_of)(const Configuration&);
    std::vector<std::string> names;
};

/// With no place and no label yet.
[[nodiscard]] Mark mark_for(const Results& results, std::size_t point, std::optional<std::size_t> best);

/// Identical builds that fall on one spot share a mark.
void add_or_merge(std::vector<Mark>& marks, Mark mark, const Results& results);

[[nodiscard]] std::vector<LegendEntry> legend_for(const SeriesNames& series, const std::vector<Panel>& panels);

}  // namespace spillway::gui
