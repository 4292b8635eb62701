#pragma once

#include "engine/job/kernel_uses.hpp"
#include "engine/job/launching.hpp"

namespace spillway {

/// A kernel's theoretical occupancy, in the launch that its job gives or that is guessed.
struct KernelOccupancy {
    std::optional<LaunchConfig> config;  // only its block and shared memory hold
    std::optional<Occupancy> occupancy;
    std::string problem;         // why that is unknown, or why the block cannot be launched
    std::vector<Field> guesses;  // those that it depends on
    bool block_is_guessed = true;
    bool is_from_own_launches = false;  // its block is the worst of those that its source gives
};

/// Where the job leaves the launch open, the worst of the source's own launches counts.
[[nodiscard]] KernelOccupancy occupancy_in(const Planning& planning, const Job& job, const Subject& subject,
                                           const KernelUses& uses);

/// Compiles for the parameters only if the block or its shared memory is in terms of them.
[[nodiscard]] KernelOccupancy find_occupancy(CompilePool& pool, const Job& job, const Subject& subject,
                                             const KernelUses& uses, const std::stop_token& stop);

}  // namespace spillway
