#pragma once

#include "engine/launch/check_spec.hpp"
#include "engine/system/files.hpp"

namespace spillway {

inline constexpr double race_check_seconds = 60;
/// The race check slows a kernel a thousandfold, so it looks at this many of the grid's first blocks.
inline constexpr std::uint32_t race_checked_blocks = 3;

[[nodiscard]] std::optional<fs::path> find_sanitizer(const fs::path& toolkit);

/// Reads what `compute-sanitizer --tool racecheck` wrote. Fails unless that shows that the check ran to its end.
[[nodiscard]] Result<RaceOutcome> read_race_report(std::string_view log);

/// Runs on the GPU's machine.
[[nodiscard]] Result<RaceOutcome> check_races_in_worker(RaceTrial trial);

}  // namespace spillway
