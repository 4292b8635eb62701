#pragma once

#include "engine/results/results.hpp"

namespace spillway {

/// What a sweep has learnt since it last said so. Its size does not depend on the number of points.
struct ResultsChange {
    std::shared_ptr<const Results> whole;               // where it is given, nothing else is set
    std::vector<std::pair<std::size_t, Point>> points;  // a search adds its points at the end
    std::optional<Point> default_point;
    std::vector<std::string> new_remarks;
    std::optional<std::string> printed;
    std::optional<double> timer_floor_ms;
    std::optional<Timer> timer;
    bool cancelled = false;
};

void apply_change(Results& results, const ResultsChange& change);

}  // namespace spillway
