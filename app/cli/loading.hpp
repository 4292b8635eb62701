#pragma once

#include "app/cli/arguments.hpp"
#include "engine/job/job.hpp"
#include "engine/project/project.hpp"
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

/// Whether the arguments name more than one source for one architecture.
[[nodiscard]] bool names_project(const std::vector<std::string>& files, const SourceArguments& arguments);

[[nodiscard]] Result<ProjectRequest> project_request(const std::vector<std::string>& files,
                                                     const SourceArguments& arguments, std::optional<int> block,
                                                     const std::stop_token& stop);

/// Tells of each file as it compiles.
[[nodiscard]] Result<Project> load_with_progress(CompilePool& pool, const ProjectRequest& request,
                                                 const std::stop_token& stop);

/// Tells the errors and warnings of the files, each once.
void tell_problems(const Project& project);
void tell_not_judged(const Project& project);

/// Whether the one source takes its options from a compilation database.
[[nodiscard]] bool has_database(const SourceArguments& arguments);

/// Whether the arguments of a diff make its two sides differ at all.
[[nodiscard]] bool has_two_sides(const Arguments& arguments);

/// That of the second side, if it has its own.
[[nodiscard]] inline const std::string& second_toolkit(const Arguments& arguments) {
    return arguments.diff.second_toolkit.empty() ? arguments.toolkit : arguments.diff.second_toolkit;
}

/// "k.cu", or "k.cu at HEAD~1".
[[nodiscard]] std::string side_name(const SourceArguments& side);

/// The two sides of a diff. The second is the first, but for what is said of it.
[[nodiscard]] std::array<SourceArguments, 2> sources_of(const Arguments& arguments);

}  // namespace spillway::cli
