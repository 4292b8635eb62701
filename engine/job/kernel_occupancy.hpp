#pragma once

#include "engine/job/launching.hpp"

namespace spillway {

/// A kernel's theoretical occupancy, in the launch that its job gives or that is guessed.
struct KernelOccupancy {
    std::optional<LaunchConfig> config;  // only its block and shared memory hold
    std::optional<Occupancy> occupancy;
    std::string problem;         // why that is unknown, or why the block cannot be launched
    std::vector<Field> guesses;  // those that it depends on
};

[[nodiscard]] KernelOccupancy occupancy_in(const Planning& planning, const Build& build, const Kernel& kernel);

/// Compiles for the parameters only if the block or its shared memory is in terms of them.
[[nodiscard]] KernelOccupancy find_occupancy(CompilePool& pool, const Job& job, const Build& build,
                                             const Kernel& kernel, const Outline& outline, const std::stop_token& stop);

}  // namespace spillway
