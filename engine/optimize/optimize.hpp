#pragma once

#include "engine/optimize/kernel_optimizer.hpp"
#include "engine/optimize/work_tree.hpp"

/// From a program or a source to a measured, checked patch. None of these changes the user's files for good.
namespace spillway {

inline constexpr std::string_view runs_more_than_once =
    "The program will run more than once: to record its launches, and again to confirm a patch.";

/// On the job's capture or experiment file. There is no program to confirm the patch in.
[[nodiscard]] Result<Optimization> optimize_job(CompilePool& pool, Launcher& launcher, const Job& job,
                                                const OptimizeOptions& options, const std::stop_token& stop);

/// Builds the job's file with its main function, and optimizes its chosen or hottest kernel.
[[nodiscard]] Result<Optimization> optimize_own_main(CompilePool& pool, Launcher& launcher, const Job& job,
                                                     const std::vector<std::string>& arguments,
                                                     const OptimizeOptions& options, const std::stop_token& stop);

struct ProgramRequest {
    std::vector<std::string> command;
    fs::path folder;
    std::string build_command;  // empty if it cannot be rebuilt
    BuildPlace place = BuildPlace::copy;
    std::string kernel;      // a pattern; empty for any
    std::optional<int> top;  // so many kernels get a budget each; otherwise up to three share one
};

[[nodiscard]] Result<Optimization> optimize_program(CompilePool& pool, Launcher& launcher,
                                                    const ProgramRequest& request, const OptimizeOptions& options,
                                                    const std::stop_token& stop);

}  // namespace spillway
