#pragma once

#include <optional>
#include <string>

#include "engine/launch/clock_throttling.hpp"

/// What NVML tells of the GPU in use. Where it is missing or will not say, the answers are none.
namespace spillway {

/// Loads NVML in the background. `bus_id` is the GPU's PCI address, as NVML and CUDA number GPUs differently.
void start_monitor(const std::string& bus_id);

[[nodiscard]] std::optional<ClockReading> read_clock();

/// Compute and graphics processes besides this one, which must have its context.
[[nodiscard]] std::optional<int> count_other_programs();

}  // namespace spillway
