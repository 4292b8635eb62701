#pragma once

#include "engine/profile/time_profile.hpp"
#include "engine/table/columns.hpp"

namespace spillway {

/// Empty for no time at all.
[[nodiscard]] Cell share_cell(double share);

/// A share of the time, its stall reasons, and what is charged to causes. `largest` is the share that fills a bar.
[[nodiscard]] Columns<TimeShare> time_columns(double largest = 1);

/// The share of each stall reason, the largest first.
[[nodiscard]] Json stalls_json(const TimeShare& share);
[[nodiscard]] double rounded_share(double share);

}  // namespace spillway
