#pragma once

#include "engine/job/launching.hpp"
#include "engine/verify/judgement.hpp"

namespace spillway {

/// Has compute-sanitizer look for races in shared memory, in a few of the launch's blocks.
[[nodiscard]] Result<RaceOutcome> find_races(const Toolchain& toolchain, Launcher& launcher, const GpuSession& session,
                                             const Build& build, const LaunchPlan& plan, const Call& call,
                                             const std::stop_token& stop);

/// The same for the cubin of the plan's capture.
[[nodiscard]] Result<RaceOutcome> find_captured_races(const Toolchain& toolchain, Launcher& launcher,
                                                      const GpuSession& session, const LaunchPlan& plan,
                                                      const std::stop_token& stop);

/// A race fails the check unless the reference has one too, which is asked only if need be.
[[nodiscard]] Judgement judge_races(const Result<RaceOutcome>& own,
                                    const std::function<Result<RaceOutcome>()>& of_reference);

}  // namespace spillway
