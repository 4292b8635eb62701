#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/sweep/contest.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway {

struct RaceObserver {
    /// A contestant's times so far, or how its launch failed, which takes it out of the race.
    std::function<void(std::size_t, const Result<Times>&)> on_times;
    std::function<void(const std::vector<std::string>&)> on_remarks;
};

/// Runs the contest's heats on a launcher that is prepared for them. Fails only if it is stopped.
[[nodiscard]] Result<> run_race(Launcher& launcher, Contest contest,
                                const std::function<Launch(std::size_t)>& launch_of, Timing timing,
                                const RaceObserver& observer, const std::stop_token& stop);

}  // namespace spillway
