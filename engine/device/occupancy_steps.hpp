#pragma once

#include <string>
#include <vector>

#include "engine/device/occupancy.hpp"

namespace spillway {

/// A demand near the present one, and the occupancy that it gives.
struct Step {
    BlockDemand demand;
    Occupancy occupancy;
};

/// The least changes that raise the occupancy: fewer registers, less shared memory, or both where neither is enough;
/// then the nearest of the block sizes that do best.
[[nodiscard]] std::vector<Step> next_steps(int capability, const BlockDemand& demand);

/// "2 registers fewer gives 37.5%."
[[nodiscard]] std::string describe(const Step& step, const BlockDemand& from);

/// The next steps in words, and how many more registers would cost nothing.
[[nodiscard]] std::vector<std::string> advice_on(int capability, const BlockDemand& demand);

/// For each occupancy that the block can have, the most registers that allow it. The fewest registers come first.
[[nodiscard]] std::vector<Step> register_steps(int capability, const BlockDemand& demand);

/// The least unused shared memory for each lower number of blocks on a multiprocessor, or for `most` of them,
/// evenly spread down to one block.
[[nodiscard]] std::vector<int> paddings_for(int capability, const BlockDemand& demand, int most);

/// The occupancy for each value of one part of the demand, with the others as they are.
struct OccupancyCurves {
    std::vector<Step> registers;
    std::vector<Step> threads;
    std::vector<Step> shared;  // the two ends of each level
};

[[nodiscard]] OccupancyCurves occupancy_curves(int capability, const BlockDemand& demand);

}  // namespace spillway
