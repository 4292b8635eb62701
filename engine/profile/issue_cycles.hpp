#pragma once

#include "engine/instrument/counts.hpp"
#include "engine/listing/listing.hpp"

namespace spillway {

/// The cycles for which instructions keep their warps from issuing: executions times the stall cycles of the control
/// bits. It is computed, and is no time: waits for memory, barriers and busy pipelines are not in it.
struct IssueCycles {
    std::vector<double> executions;  // by warps, for each row of the SASS
    std::map<Location, double> lines;
    double total = 0;
};

/// None without control bits. The counts are of PTX, so each straight run of SASS takes the median of the counts of
/// the instructions that it was made from. The slow paths that ptxas adds, as for a division, are left out.
[[nodiscard]] std::optional<IssueCycles> issue_cycles_of(const Counts& counts, const Listing& sass);

}  // namespace spillway
