#pragma once

#include "gui/charts/chart_data.hpp"

namespace spillway::gui {

struct Tick {
    double value = 0;
    std::string label;
};

/// From zero, to a little beyond the marks, their spread and the curves.
[[nodiscard]] Interval full_range(const Panel& panel, bool horizontal);

/// At most about `most` round values within the range. An axis of caps also has one for "none".
[[nodiscard]] std::vector<Tick> ticks_for(const Axis& axis, Interval range, int most);

}  // namespace spillway::gui
