#pragma once

#include "engine/report/table.hpp"
#include "engine/results/json.hpp"

namespace spillway {

/// An object for each row, with its location and its cells' unrounded numbers, or else their texts, or else null.
[[nodiscard]] Json table_json(const Table& table);

}  // namespace spillway
