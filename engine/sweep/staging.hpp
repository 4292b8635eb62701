#pragma once

#include <stop_token>

#include "engine/sweep/launching.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway {

/// One job, compiled and planned, with the launcher prepared for it.
struct Staged {
    Build build;
    Kernel kernel;
    LaunchPlan plan;
    std::vector<std::string> guesses;
    std::string support_cubin;
};

[[nodiscard]] Result<Staged> stage(CompilePool& pool, Launcher& launcher, const Job& job, const Gpu& gpu,
                                   const std::stop_token& stop);

}  // namespace spillway
