#pragma once

#include "engine/optimize/candidate_measurer.hpp"

namespace spillway {

/// The source as written, planned on one launch.
struct RecordedLaunch {
    SweepRequest request;
    SweepPlan sweep_plan;
    double share = 1;  // of the kernel's time in its program
    std::optional<Capture> capture;
};

/// The job's own launch, and then the others that were captured with it.
[[nodiscard]] Result<std::vector<RecordedLaunch>> plan_recorded_launches(CompilePool& pool, Launcher& launcher,
                                                                         const Job& job, const Gpu& gpu,
                                                                         std::vector<std::string>& remarks,
                                                                         const std::stop_token& stop);

/// Checks and times a candidate on each launch. Gives its speedup over all, or why it may not be offered. `first` has
/// measured the first launch's source as written, and is not used with a `tolerance`.
[[nodiscard]] Result<double> speedup_on_all(const std::vector<RecordedLaunch>& launches, CandidateMeasurer& first,
                                            const BuiltCandidate& candidate, std::optional<double> tolerance,
                                            const Toolchain& toolchain, Launcher& launcher,
                                            const std::stop_token& stop);

}  // namespace spillway
