#pragma once

#include "engine/device/occupancy.hpp"
#include "engine/table/json_values.hpp"

namespace spillway {

/// The calculator's answer, with its advice, the next steps and the three curves.
[[nodiscard]] Json occupancy_json(int capability, const BlockDemand& demand, const Occupancy& occupancy);

}  // namespace spillway
