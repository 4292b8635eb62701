#pragma once

#include <vector>

#include "engine/listing/listing.hpp"

namespace spillway {

/// For each row of a SASS listing, other rows.
using Edges = std::vector<std::vector<std::size_t>>;

/// The rows that can run next. A call goes on with the row after it, and a label with its instruction.
[[nodiscard]] Edges successors(const Listing& sass);
[[nodiscard]] Edges predecessors(const Listing& sass);

/// How many loops each row is in. What the compiler unrolled is no loop.
[[nodiscard]] std::vector<int> loop_depths(const Listing& sass);

}  // namespace spillway
