#pragma once

#include "app/cli/arguments.hpp"
#include "engine/job/job.hpp"
#include "engine/results/outputs.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway::cli {

/// For this machine, or for the one that --remote names. That is connected to at once, and must have a GPU.
[[nodiscard]] Result<Launcher> chosen_launcher(const SourceArguments& arguments, const std::stop_token& stop);

/// The GPU that --gpu names. A number that the machine lacks is bad input; a machine with none is `missing`.
[[nodiscard]] Result<Gpu> chosen_gpu(Launcher& launcher, const SourceArguments& arguments, const std::stop_token& stop);

/// Reads the source and its experiment file. With no --arch, the architecture is the project's or that of `gpu`.
[[nodiscard]] Result<Job> load_job(const SourceArguments& arguments, const Result<Gpu>& gpu);

/// The files that the arguments make that job read.
[[nodiscard]] std::vector<InputFile> inputs_of(const SourceArguments& arguments, const Job& job);

/// The job with the --variant and --cap that choose one build.
[[nodiscard]] Result<Job> load_chosen_job(const SourceArguments& arguments, const Result<Gpu>& gpu);

/// The same, for a command that launches nothing: a GPU is looked for only to learn its architecture.
[[nodiscard]] Result<Job> load_job_to_compile(const SourceArguments& arguments, std::optional<int> block,
                                              const std::stop_token& stop);

}  // namespace spillway::cli
