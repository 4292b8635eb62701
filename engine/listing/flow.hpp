#pragma once

#include <vector>

#include "engine/listing/listing.hpp"

namespace spillway {

/// For each row of a SASS listing, other rows.
using Edges = std::vector<std::vector<std::size_t>>;

/// The rows that can run next. A call of a function goes on with the row after it, and a label with its instruction.
[[nodiscard]] Edges successors(const Listing& sass);
[[nodiscard]] Edges predecessors(const Listing& sass);

/// The first row and the end of each run of instructions that has no label in it, and no jump but at its end.
[[nodiscard]] std::vector<std::pair<std::size_t, std::size_t>> straight_runs(const Listing& sass);

/// The rows of each loop in rising order, so that its head comes first. An outer loop comes before those in it.
[[nodiscard]] std::vector<std::vector<std::size_t>> loops_of(const Listing& sass);

/// How many loops each row is in. What the compiler unrolled is no loop.
[[nodiscard]] std::vector<int> loop_depths(const Listing& sass);

/// A branch, as an arrow beside the listing.
struct Branch {
    std::size_t from = 0;
    std::size_t to = 0;
    int level = 0;  // from the code outwards; arrows that overlap have different ones
};

/// Without the endless loops that pad a function's end. Short ones get the inner levels.
[[nodiscard]] std::vector<Branch> branches_of(const Listing& sass);

}  // namespace spillway
