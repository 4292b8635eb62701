#pragma once

#include "engine/optimize/optimization.hpp"
#include "engine/sweep/sweep.hpp"
#include "engine/worker/gpu_session.hpp"

namespace spillway {

/// A patch that gains less than this is not offered.
inline constexpr double least_patch_speedup = 1.03;

struct OptimizeOptions {
    Gpu gpu;
    Seconds budget{20};  // half of it is for trying candidates, and the rest for checking and confirming the best
    bool allows_inexact = false;
    std::function<void(const std::string&)> on_progress = [](const std::string&) {};
    SweepObserver on_results;
};

/// What the rest of a program adds to a job's own capture.
struct KernelContext {
    std::vector<PointerOverlap> overlaps;  // in launches of the template's other instances
    std::function<bool(const fs::path&)> may_edit = [](const fs::path&) { return true; };
};

/// Programs are built with nvcc, so a patch is too, if there is one.
[[nodiscard]] Job as_in_program(Job job, const Toolchain& toolchain);

/// Has the pool compile what `optimize_kernel` will first ask for.
void compile_ahead(CompilePool& pool, const Job& job, const std::stop_token& stop);

/// Searches the rewrites of the job's kernel, and checks and times the best on each recorded launch. An error means
/// that nothing could be tried.
[[nodiscard]] Result<KernelOptimization> optimize_kernel(CompilePool& pool, Launcher& launcher, const Job& job,
                                                         const OptimizeOptions& options, const KernelContext& context,
                                                         const std::stop_token& stop);

}  // namespace spillway
