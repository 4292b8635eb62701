#pragma once

#include "engine/launch/stall.hpp"

namespace spillway {

/// Stall reasons that share a colour in a bar.
enum class StallGroup { issuing, arithmetic, memory, shared_memory, synchronization, other };
inline constexpr auto stall_group_names = make_names<StallGroup>({{StallGroup::issuing, "issuing"},
                                                                  {StallGroup::arithmetic, "arithmetic"},
                                                                  {StallGroup::memory, "global and local memory"},
                                                                  {StallGroup::shared_memory, "shared memory and SFU"},
                                                                  {StallGroup::synchronization, "barriers"},
                                                                  {StallGroup::other, "branches and fetch"}});

[[nodiscard]] StallGroup group_of(Stall stall);
/// "waiting for global or local memory".
[[nodiscard]] std::string describe(Stall stall);
/// "Long Scoreboard".
[[nodiscard]] std::string nsight_name(Stall stall);

}  // namespace spillway
