#pragma once

#include <stop_token>

#include "engine/job/launching.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway {

/// One job, compiled and planned, with the launcher prepared for it.
struct PreparedLaunch {
    Build build;
    Kernel kernel;
    LaunchPlan plan;
    std::vector<std::string> guesses;
    GpuSession session;
};

[[nodiscard]] Result<PreparedLaunch> stage(CompilePool& pool, Launcher& launcher, const Job& job, const Gpu& gpu,
                                           const std::stop_token& stop);

}  // namespace spillway
