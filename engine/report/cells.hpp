#pragma once

#include "engine/compile/build.hpp"
#include "engine/report/table.hpp"

namespace spillway {

// Columns and cells that several tables have.

[[nodiscard]] Column registers_column();
[[nodiscard]] Column occupancy_column();
/// The stack frame, spill stores and spill loads.
[[nodiscard]] std::vector<Column> local_columns();

/// For a figure that linking can add to.
[[nodiscard]] Cell linked_cell(const Resources& resources, double figure);
[[nodiscard]] std::vector<Cell> local_cells(const std::optional<Resources>& resources);
[[nodiscard]] Cell line_cell(const Location& location);

}  // namespace spillway
