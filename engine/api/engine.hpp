#pragma once

#include "engine/api/requests.hpp"
#include "engine/check/check.hpp"
#include "engine/compile/compile_commands.hpp"
#include "engine/optimize/edit_trial.hpp"
#include "engine/optimize/optimize.hpp"
#include "engine/report/builds_report.hpp"
#include "engine/report/kernel_listings.hpp"
#include "engine/report/profile_report.hpp"
#include "engine/report/source_report.hpp"
#include "engine/results/outputs.hpp"
#include "engine/sweep/headroom.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway {

struct EngineOptions {
    fs::path toolkit;    // empty to look in the usual places
    std::string remote;  // empty for this machine's GPUs
    /// Gets each line of progress, and each note that is no part of a result.
    std::function<void(std::string_view)> tell = [](std::string_view) {};
    /// May refuse a job before anything of it is compiled.
    std::function<Result<>(const Job&)> admit = [](const Job&) { return Result<>(); };
};

struct CheckedProject {
    Requirements requirements;
    std::unique_ptr<const Project> project;
    std::vector<CheckMessage> messages;  // they point into the project
    std::vector<Excluded> excluded;
    bool is_one_source = false;
};

/// One replacement in a source or in one of its own headers.
struct TextReplacement {
    fs::path file;  // empty for the source
    std::string old_text;
    std::string new_text;
};

/// The engine's interface: requests in, reports out. It keeps its compilers and its GPU worker running from one call to
/// the next. One thread at a time may use it.
class Engine {
public:
    explicit Engine(EngineOptions options) : options_(std::move(options)) {}

    [[nodiscard]] Result<SourceReport> inspect(const SourceRequest& source, const InspectRequest& wanted,
                                               const std::stop_token& stop);
    /// One report for each source. With `launches` false, only the static findings.
    [[nodiscard]] Result<std::vector<ProfileReport>> profile(const std::vector<SourceRequest>& sources, bool launches,
                                                             const std::stop_token& stop);
    /// `second` is the engine of the second build's toolkit, which may be this one.
    [[nodiscard]] Result<std::array<ComparedBuild, 2>> compare(const std::array<SourceRequest, 2>& sources,
                                                               Engine& second, Listed listed, bool launches,
                                                               const std::stop_token& stop);
    /// Saves the baseline if it passes, and writes nothing else.
    [[nodiscard]] Result<CheckedProject> check(const std::vector<std::string>& files, const SourceRequest& source,
                                               const CheckRequest& request, std::optional<int> block,
                                               const std::stop_token& stop);

    struct OptimizeRequest {
        SourceRequest source;
        std::optional<std::vector<std::string>> main_arguments;  // to run the source as a program
        std::optional<ProgramRequest> program;                   // in place of a source
        Seconds budget{20};
        bool allows_inexact = false;
    };
    [[nodiscard]] Result<Optimization> optimize(const OptimizeRequest& request, const std::stop_token& stop);

    /// Compiles the source with these replacements, checks and times it against the file as it is, and keeps the try
    /// among the file's attempts. It writes none of the user's files.
    [[nodiscard]] Result<EditOutcome> try_edit(const SourceRequest& source,
                                               const std::vector<TextReplacement>& replacements,
                                               const std::stop_token& stop);

    /// Reads the source and its experiment file. With no architecture named, it is the project's or that of `gpu`.
    [[nodiscard]] Result<Job> load_job(const SourceRequest& source, const Result<Gpu>& gpu) const;
    [[nodiscard]] Result<ProjectRequest> project_request(const std::vector<std::string>& files,
                                                         const SourceRequest& source, std::optional<int> block,
                                                         const std::stop_token& stop);
    [[nodiscard]] Result<Project> load_project(const ProjectRequest& request, const std::stop_token& stop);
    /// Empty unless some were asked for.
    [[nodiscard]] Result<std::vector<KernelListings>> listings_of(const std::vector<ProjectKernel>& kernels,
                                                                  const InspectRequest& wanted,
                                                                  const std::stop_token& stop);

    [[nodiscard]] Result<CompilePool*> pool();
    /// A remote machine is connected to at once, and must have a GPU.
    [[nodiscard]] Result<Launcher*> launcher(const std::stop_token& stop);
    /// A number that the machine lacks is bad input; a machine with no GPU is `missing`.
    [[nodiscard]] Result<Gpu> gpu(int number, const std::stop_token& stop);

private:
    void tell(std::string_view line) const { options_.tell(line); }
    void tell_notes(const ProjectOptions& project) const;
    void tell_database(const fs::path& database) const;
    [[nodiscard]] Result<Experiment> with_own_database(const Source& file, const Experiment& experiment,
                                                       const SourceRequest& source) const;
    /// The job with the variant and the cap that choose one build.
    [[nodiscard]] Result<Job> load_chosen_job(const SourceRequest& source, const Result<Gpu>& gpu) const;
    /// The same, where nothing is launched: a GPU is looked for only to learn its architecture.
    [[nodiscard]] Result<Job> load_job_to_compile(const SourceRequest& source, std::optional<int> block,
                                                  const std::stop_token& stop);
    [[nodiscard]] Result<Project> load_source_to_check(const SourceRequest& typed, const CheckRequest& request,
                                                       const Requirements& wanted, std::optional<int> block,
                                                       const std::stop_token& stop);
    [[nodiscard]] Result<Project> load_many_to_check(const std::vector<std::string>& files, const SourceRequest& source,
                                                     const CheckRequest& request, const Requirements& wanted,
                                                     std::optional<int> block, const std::stop_token& stop);

    EngineOptions options_;
    std::unique_ptr<CompilePool> pool_;
    std::unique_ptr<Launcher> launcher_;
    std::vector<Gpu> gpus_;
    std::unique_ptr<EditTrial> trial_;  // until something else uses the launcher
};

/// Whether this names more than one source for one architecture.
[[nodiscard]] bool names_project(const std::vector<std::string>& files, const SourceRequest& source);

/// The files that the request makes that job read.
[[nodiscard]] std::vector<InputFile> inputs_of(const SourceRequest& source, const Job& job);

/// "k.cu", or "k.cu at HEAD~1".
[[nodiscard]] std::string side_name(const SourceRequest& side);

}  // namespace spillway
