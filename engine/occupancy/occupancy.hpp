#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/base/names.hpp"

namespace spillway {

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

/// "registers and shared memory".
[[nodiscard]] std::string describe(const std::vector<Limiter>& limiters);

}  // namespace spillway
