#pragma once

#include "engine/listing/loops.hpp"
#include "engine/results/json.hpp"
#include "engine/table/table.hpp"

namespace spillway {

/// The listing with each instruction's control bits, and a summary above each loop.
[[nodiscard]] std::string scheduled_text(const Listing& sass);
/// Adds `control`, which is null where the bits are not known, and `loops`.
void add_scheduling(Json& kernel, const Listing& sass);

/// For each loop, in the listing's order.
[[nodiscard]] Table loops_table(const Listing& sass, const std::vector<LoopSummary>& loops);

inline constexpr std::string_view no_controls_note =
    "Control bits are not shown: they need sm_75 or later, and a layout that agrees with this code.";

}  // namespace spillway
