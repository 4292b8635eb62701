#pragma once

#include "engine/results/measures.hpp"
#include "engine/table/columns.hpp"

namespace spillway {

[[nodiscard]] std::vector<std::string> passed_checks(const Point& point);

// A point's figures, in the groups that its tables are made of.

[[nodiscard]] Columns<Point> configuration_columns();
[[nodiscard]] Columns<Point> register_columns();
/// Local memory, and the time that spills take.
[[nodiscard]] Columns<Point> local_memory_columns();
[[nodiscard]] Columns<Point> static_shared_columns();
[[nodiscard]] Columns<Point> theoretical_occupancy_columns();
/// What Nsight Compute measured.
[[nodiscard]] Columns<Point> hardware_columns();
[[nodiscard]] Columns<Point> timing_columns();
[[nodiscard]] Columns<Point> weighted_columns();
/// With a bar for the share of the `best` point's rate. None for `Measure::time`, which is no rate.
[[nodiscard]] Columns<Point> rate_columns(Measure rate, const Point* best);
[[nodiscard]] Columns<Point> status_columns();
[[nodiscard]] Columns<Point> notes_columns();

/// All of them, and what no table shows: one entry of a results file's `points`.
[[nodiscard]] Json point_json(const Point& point);

}  // namespace spillway
