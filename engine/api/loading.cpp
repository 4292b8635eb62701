// From what the user wrote to jobs and projects.

#include <algorithm>
#include <set>

#include "engine/api/engine.hpp"
#include "engine/base/text.hpp"
#include "engine/capture/capture_file.hpp"
#include "engine/compile/compile_commands.hpp"
#include "engine/compile/flags.hpp"
#include "engine/compile/python_packages.hpp"
#include "engine/experiment/captured_launch.hpp"
#include "engine/job/input.hpp"
#include "engine/job/own_project.hpp"
#include "engine/job/revision.hpp"

namespace spillway {
namespace {

Result<std::vector<Define>> chosen_defines(const SourceRequest& source) {
    std::vector<Define> defines;
    for (const auto& text : source.defines) {
        SPILLWAY_LET(define, parse_define(text));
        set_defines(defines, {define});
    }
    return defines;
}

Result<ProjectOptions> project_options(const SourceRequest& source) {
    if (source.compile_commands.empty() || source.compile_commands == no_database) return {};
    return read_compile_commands(source.compile_commands, fs::absolute(source.file));
}

Result<Cap> chosen_cap(const SourceRequest& source) {
    const Cap cap = to_integer(source.cap);
    if (!cap && !source.cap.empty() && source.cap != "none")
        return bad_input(fmt("'{}' is not a cap. Write a number of registers, or none.", source.cap));
    return cap;
}

Result<CompileOptions> typed_options(const SourceRequest& source) {
    SPILLWAY_LET(defines, chosen_defines(source));
    CompileOptions typed{.compiler = compiler_names.parse(source.compiler).value_or(Compiler::automatic),
                         .defines = defines,
                         .standard = source.standard,
                         .fast_math = source.fast_math,
                         .relocatable = source.relocatable};
    for (const auto& folder : source.include_folders) typed.include_folders.push_back(fs::current_path() / folder);
    for (const std::string& flag : source.flags) SPILLWAY_TRY(add_flag(typed, flag, fs::current_path()));
    return typed;
}

}  // namespace

void Engine::tell_notes(const ProjectOptions& project) const {
    for (const std::string& note : project.notes) tell(note);
    if (!project.difference.empty()) tell("warning: " + project.warning());
}

void Engine::tell_database(const fs::path& database) const {
    tell(fmt("Taking the options from {}. To do without, pass --compile-commands none.", database.string()));
}

/// A database that the user names takes the place of the source's own.
Result<Experiment> Engine::with_own_database(const Source& file, const Experiment& experiment,
                                             const SourceRequest& source) const {
    const bool looks = source.compile_commands.empty() && role_of(source.file) == InputRole::source;
    SPILLWAY_LET(database, looks ? database_of(file.path, experiment) : fs::path());
    if (database.empty() && !experiment.settings.contains(project_key)) return experiment;
    if (!database.empty()) {
        tell_database(database);
        tell_notes(read_compile_commands(database, file.path).value_or(ProjectOptions{}));
    }
    return with_database(experiment, database);
}

Result<Job> Engine::load_job(const SourceRequest& source, const Result<Gpu>& gpu) const {
    if (!gpu && gpu.error().kind == ErrorKind::bad_input) return std::unexpected(gpu.error());
    SPILLWAY_LET(input, read_input(source.file, source.experiment));
    for (const std::string& note : input.notes) tell(note);
    SPILLWAY_LET(project, project_options(source));
    tell_notes(project);
    SPILLWAY_LET(typed, typed_options(source));
    add_options(project.options, typed);
    SPILLWAY_LET(replaying, source.capture.empty() ? input.experiment : with_capture(input.experiment, source.capture));
    if (!source.capture.empty()) SPILLWAY_TRY(read_capture(source.capture));
    SPILLWAY_LET(experiment, with_own_database(input.source, replaying, source));
    SPILLWAY_LET(job, make_job(input.source, experiment, project.options, source.kernel));
    SPILLWAY_LET(arch, !source.arch.empty() ? parse_arch(source.arch)
                                            : default_arch(job.source.text, job.options,
                                                           gpu ? std::optional(gpu->capability) : std::nullopt));
    job.options.arch = arch;
    SPILLWAY_TRY(options_.admit(job));
    std::vector<Arch> built;
    for (const CodeTarget& target : built_targets(job.options)) built.push_back(target.real);
    if (!built.empty() && !std::ranges::contains(built, arch))
        tell(fmt("Compiling for {}, where the project builds for {}.", arch.name(), names_of(built)));
    if (torch_headers_in(job.options)) tell("Compiling with PyTorch's headers, which can take a minute or two.");
    return source.revision.empty() ? std::move(job) : at_revision(std::move(job), source.revision);
}

std::vector<InputFile> inputs_of(const SourceRequest& source, const Job& job) {
    std::vector<InputFile> inputs = inputs_of(job);
    inputs.push_back({source.file, "the input"});
    inputs.push_back({source.compile_commands, "the project's compilation database"});
    inputs.push_back({linked_database(job.experiment), "the project's compilation database"});
    for (const fs::path& path : project_options(source).value_or(ProjectOptions{}).option_files)
        inputs.push_back({path, "one of the project's options files"});
    return inputs;
}

Result<Job> Engine::load_chosen_job(const SourceRequest& source, const Result<Gpu>& gpu) const {
    SPILLWAY_LET(cap, chosen_cap(source));
    SPILLWAY_LET(job, load_job(source, gpu));
    SPILLWAY_LET(chosen, chosen_defines(source));
    std::erase_if(chosen, [&](const Define& macro) { return !std::ranges::contains(job.options.defines, macro); });
    SPILLWAY_LET(one, with_configuration(std::move(job), {cap, source.variant, chosen}));
    return source.cap.empty() ? as_built(std::move(one)) : std::move(one);
}

Result<Job> Engine::load_job_to_compile(const SourceRequest& source, std::optional<int> block,
                                        const std::stop_token& stop) {
    if (!options_.remote.empty()) SPILLWAY_TRY(launcher(stop));
    SPILLWAY_LET(job, load_chosen_job(source, source.arch.empty() ? gpu(source.gpu, stop) : Gpu{}));
    if (block) job.experiment.overrides.block = Dim3{static_cast<std::uint32_t>(*block)};
    return std::move(job);
}

bool names_project(const std::vector<std::string>& files, const SourceRequest& source) {
    return files.size() != 1 || is_project(files.front()) || source.arch.find_first_of(",;") != std::string::npos;
}

Result<ProjectRequest> Engine::project_request(const std::vector<std::string>& files, const SourceRequest& source,
                                               std::optional<int> block, const std::stop_token& stop) {
    if (files.empty() && (source.compile_commands.empty() || source.compile_commands == no_database))
        return bad_input("Name a file or a folder, or a project with --compile-commands.");
    const bool is_adapted = !source.variant.empty() || !source.capture.empty();
    if ((is_adapted || !source.experiment.empty()) && names_project(files, source))
        return bad_input("--variant, --experiment and --capture are for one source and one architecture.");
    SPILLWAY_LET(archs, parse_archs(source.arch));
    SPILLWAY_LET(options, typed_options(source));
    SPILLWAY_LET(cap, chosen_cap(source));
    const auto gpus_arch = [this, number = source.gpu, stop] {
        const auto found = gpu(number, stop);
        return std::vector{found ? Arch{found->capability} : Arch{}};
    };
    const auto adapt = [source](Job job) -> Result<Job> {
        SPILLWAY_LET(experiment,
                     source.capture.empty() ? job.experiment : with_capture(job.experiment, source.capture));
        job.experiment = experiment;
        SPILLWAY_LET(dated, source.revision.empty() ? std::move(job) : at_revision(std::move(job), source.revision));
        return with_configuration(std::move(dated), {.variant = source.variant});
    };
    return ProjectRequest{.inputs = {files.begin(), files.end()},
                          .compile_commands = source.compile_commands,
                          .archs = archs,
                          .kernel = source.kernel,
                          .block = block,
                          .options = options,
                          .cap = source.cap.empty() ? std::nullopt : std::optional<Cap>(std::in_place, cap),
                          .usual_archs = gpus_arch,
                          .adapt = is_adapted || !source.revision.empty() ? std::function(adapt) : nullptr,
                          .experiment = source.experiment,
                          .names_toolkit = !options_.toolkit.empty()};
}

Result<Project> Engine::load_project(const ProjectRequest& request, const std::stop_token& stop) {
    SPILLWAY_LET(compilers, pool());
    SPILLWAY_LET(project,
                 spillway::load_project(
                     *compilers, request, stop, [this](std::size_t done, std::size_t total, const Sizing& latest) {
                         tell(fmt("[{}/{}] {} for {}{}", done, total, latest.file.filename().string(),
                                  latest.options.arch.name(), latest.succeeded ? "" : ": failed"));
                     }));
    std::set<fs::path> found;
    for (const Sizing& sizing : project.files)
        if (request.compile_commands.empty() && !project.is_whole_database && !sizing.compile_commands.empty() &&
            found.insert(sizing.compile_commands).second)
            tell_database(sizing.compile_commands);
    if ((request.cap || request.options != CompileOptions{}) && std::ranges::all_of(project.files, &Sizing::is_binary))
        return bad_input(
            "A binary is already compiled, so a cap or a compiler's option cannot change it. Leave that out.");
    return std::move(project);
}

std::string side_name(const SourceRequest& side) {
    return side.revision.empty() ? side.file : fmt("{} at {}", side.file, side.revision);
}

}  // namespace spillway
