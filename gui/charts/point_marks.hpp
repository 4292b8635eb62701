#pragma once

#include <map>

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

private:
    std::map<std::string, std::size_t> indices_;
};

/// With no place and no label yet.
[[nodiscard]] Mark mark_for(const Results& results, std::size_t point, std::optional<std::size_t> best);

/// `numbers` says what the numbers beside the marks are.
[[nodiscard]] std::vector<LegendEntry> legend_for(const SeriesNames& series, const std::vector<Panel>& panels,
                                                  std::string_view numbers);

}  // namespace spillway::gui
