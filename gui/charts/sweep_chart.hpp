#pragma once

#include "gui/charts/chart_data.hpp"

namespace spillway::gui {

enum class ChartKind { usual, lines, heat_map, roofline, progress, importance };

/// What the user chose; none for the usual.
struct Axes {
    std::optional<Measure> x;
    std::optional<Measure> y;
    ChartKind kind = ChartKind::usual;
    std::vector<std::shared_ptr<const Results>> overlays;  // other runs; a heat map or a roofline shows none
    std::string columns;  // the parameters of a heat map; empty for those that matter most
    std::string rows;
};

/// Usually the rate against occupancy, or against the block size if that was swept; a heat map if blocks were
/// crossed with another axis. With no times, registers, spills and occupancy against the cap.
[[nodiscard]] ChartData chart_data(const Results& results, const Axes& axes = {});

/// Adds the lines of an earlier sweep, faintly, if the two charts have the same axes.
void add_ghost(ChartData& data, const ChartData& earlier);

}  // namespace spillway::gui
