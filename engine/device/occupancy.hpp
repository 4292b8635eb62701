#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/base/names.hpp"

namespace spillway {

inline constexpr int warp_size = 32;

enum class Limiter { registers, shared, warps, blocks, barriers };
inline constexpr auto limiter_names = make_names<Limiter>({{Limiter::registers, "registers"},
                                                           {Limiter::shared, "shared"},
                                                           {Limiter::warps, "warps"},
                                                           {Limiter::blocks, "blocks"},
                                                           {Limiter::barriers, "barriers"}});

/// What one block asks of a multiprocessor.
struct BlockDemand {
    int threads = 0;
    int registers = 0;     // a thread
    int shared_bytes = 0;  // static and dynamic
    int barriers = 1;
    bool operator==(const BlockDemand&) const = default;
};

/// The theoretical occupancy: how many of a multiprocessor's warps can be resident at once.
struct Occupancy {
    int blocks_per_sm = 0;
    int warps_per_sm = 0;
    double fraction = 0;
    std::vector<Limiter> limiters;
    bool operator==(const Occupancy&) const = default;
};

/// None for an architecture that is not in the table. `capability` is 90 for sm_90.
[[nodiscard]] std::optional<Occupancy> occupancy_of(int capability, const BlockDemand& demand);

/// The most that one block can ask for.
struct BlockLimits {
    int threads = 0;
    int registers = 0;
    int shared_bytes = 0;
};

[[nodiscard]] std::optional<BlockLimits> block_limits(int capability);

/// Those in the table, in rising order.
[[nodiscard]] std::vector<int> known_capabilities();

/// "registers and shared memory".
[[nodiscard]] std::string describe(const std::vector<Limiter>& limiters);

/// "25% occupancy, limited by registers: 2 blocks and 16 warps on a multiprocessor."
[[nodiscard]] std::string describe(const Occupancy& occupancy);

}  // namespace spillway
