#pragma once

#include "engine/sweep/spill_map.hpp"
#include "gui/model/variant_builds.hpp"
#include "gui/panels/plain_table.hpp"

namespace spillway::gui {

// What the panels' tables show.

[[nodiscard]] TableData points_table(const Results& results);

/// With the times of those that `results` measured as they are now.
[[nodiscard]] TableData variants_table(const VariantBuilds& builds, const Results* results);

[[nodiscard]] TableData spills_table(const SpillMap& map, const Results& results);

[[nodiscard]] TableData live_values_table(const std::vector<LiveValues>& values, const Source& source);

/// For each of `rows`, what it does with the register.
[[nodiscard]] TableData register_table(const Inspection& inspection, int number, const std::vector<std::size_t>& rows);

}  // namespace spillway::gui
