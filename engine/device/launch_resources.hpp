#pragma once

#include "engine/device/gpu.hpp"
#include "engine/device/occupancy.hpp"

/// What a launch asks of a GPU's registers and memory, and why that can be too much.
namespace spillway {

inline constexpr int max_block_threads = 1024;

/// The most threads that a block can have with so many registers each, and the other way round.
[[nodiscard]] int largest_block(int capability, int registers);
[[nodiscard]] int most_registers(int capability, int threads);

struct LaunchProblem {
    std::string cause;
    std::string remedy;
    std::string attribute;  // that mends it, if one does
};

/// None if a block's registers and shared memory fit a multiprocessor, or if the architecture is not known.
[[nodiscard]] std::optional<LaunchProblem> why_block_does_not_fit(int capability, const BlockDemand& demand);

/// For `__launch_bounds__(threads, blocks)`. None if a multiprocessor holds so many threads and blocks.
[[nodiscard]] std::optional<LaunchProblem> why_bounds_cannot_hold(int capability, int threads, int blocks);

/// What the driver sets aside for a stack frame, on `gpu` or else on a common GPU. Empty for a frame within the 1 KiB
/// that every context has from the start.
[[nodiscard]] std::string stack_reservation(int capability, int frame_bytes, const Gpu* gpu = nullptr);

}  // namespace spillway
