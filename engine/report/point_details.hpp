#pragma once

#include "engine/results/measures.hpp"

namespace spillway {

/// All that is known of a point, a fact to a line.
[[nodiscard]] std::string point_details(const Point& point);

/// "occupancy", "GFLOP/s".
[[nodiscard]] std::string in_sentence(Measure measure);

}  // namespace spillway
