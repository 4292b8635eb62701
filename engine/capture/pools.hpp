#pragma once

#include "engine/capture/reachable.hpp"

/// Finding the part of a memory pool that a launch touches. The driver does not tell, so the launch is tried in another
/// process on fewer and fewer pages, until it faults.
namespace spillway {

/// A larger allocation may be a pool.
inline constexpr std::uint64_t least_pool_bytes = std::uint64_t{384} << 20U;

/// For each trial, the parts of the pools that are mapped. Each has no more than the one before.
using PoolTrials = std::vector<std::vector<MemoryRange>>;

struct PoolTrialAnswer {
    std::size_t passed = 0;  // the next, if there is one, touched memory that was not mapped
    std::string problem;     // why not even the first could be tried
};

struct PoolTester {
    /// Says that `run` will be called soon.
    std::function<void()> get_ready;
    /// Gives it the launch and its memory for the next calls of `run`.
    std::function<Result<>(const Capture&, const ReachableMemory&)> store;
    std::function<PoolTrialAnswer(const PoolTrials&)> run;
};

/// The memory around one pointer into a pool.
struct PoolWindow {
    MemoryRange pool;
    std::uint64_t pointer = 0;
    std::uint64_t before = 0;
    std::uint64_t after = 0;
    bool is_argument = false;
};

struct MemoryLimits {
    std::uint64_t max_bytes = 0;
    bool is_quick = false;  // it gives up on a launch that needs much of a pool which is over that limit
};

/// As `ReachableMemory::read`, but takes only the pages that the launch needs of each pool. `earlier` are the windows
/// of a launch like this one, which are tried first, and become this one's.
[[nodiscard]] Result<ReachableMemory> read_launch_memory(Capture& capture, const ProgramMemory& program,
                                                         const MemoryLimits& limits, const PoolTester& tester,
                                                         std::vector<PoolWindow>& earlier);

}  // namespace spillway
