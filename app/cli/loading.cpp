#include "app/cli/loading.hpp"

#include <algorithm>
#include <set>

#include "app/cli/console.hpp"
#include "engine/base/text.hpp"
#include "engine/capture/capture_file.hpp"
#include "engine/compile/compile_commands.hpp"
#include "engine/compile/flags.hpp"
#include "engine/experiment/captured_launch.hpp"
#include "engine/job/input.hpp"
#include "engine/job/own_project.hpp"
#include "engine/job/revision.hpp"
#include "engine/remote/host.hpp"

namespace spillway::cli {
namespace {

Result<std::vector<Define>> chosen_defines(const SourceArguments& arguments) {
    std::vector<Define> defines;
    for (const auto& text : arguments.defines) {
        SPILLWAY_LET(define, parse_define(text));
        set_defines(defines, {define});
    }
    return defines;
}

Result<ProjectOptions> project_options(const SourceArguments& arguments) {
    if (arguments.compile_commands.empty() || arguments.compile_commands == no_database) return {};
    return read_compile_commands(arguments.compile_commands, fs::absolute(arguments.file));
}

Result<Cap> chosen_cap(const SourceArguments& arguments) {
    const Cap cap = to_integer(arguments.cap);
    if (!cap && !arguments.cap.empty() && arguments.cap != "none")
        return bad_input(fmt("'{}' is not a cap. Write a number of registers, or none.", arguments.cap));
    return cap;
}

Result<CompileOptions> typed_options(const SourceArguments& arguments) {
    SPILLWAY_LET(defines, chosen_defines(arguments));
    CompileOptions typed{.compiler = compiler_names.parse(arguments.compiler).value_or(Compiler::automatic),
                         .defines = defines,
                         .standard = arguments.standard,
                         .fast_math = arguments.fast_math,
                         .relocatable = arguments.relocatable};
    for (const auto& folder : arguments.include_folders) typed.include_folders.push_back(fs::current_path() / folder);
    for (const std::string& flag : arguments.flags) SPILLWAY_TRY(add_flag(typed, flag, fs::current_path()));
    return typed;
}

void tell_notes(const ProjectOptions& project) {
    for (const std::string& note : project.notes) tell(note);
    if (!project.difference.empty()) tell("warning: " + project.warning());
}

void tell_database(const fs::path& database) {
    tell(fmt("Taking the options from {}. To do without, pass --compile-commands none.", database.string()));
}

/// A database that the user names takes the place of the source's own.
Result<Experiment> with_own_database(const Input& input, const SourceArguments& arguments) {
    const bool looks = arguments.compile_commands.empty() && role_of(arguments.file) == InputRole::source;
    SPILLWAY_LET(database, looks ? database_of(input.source.path, input.experiment) : fs::path());
    if (database.empty() && !input.experiment.settings.contains(project_key)) return input.experiment;
    if (!database.empty()) {
        tell_database(database);
        tell_notes(read_compile_commands(database, input.source.path).value_or(ProjectOptions{}));
    }
    return with_database(input.experiment, database);
}

Result<CompileOptions> chosen_options(const SourceArguments& arguments) {
    SPILLWAY_LET(project, project_options(arguments));
    tell_notes(project);
    SPILLWAY_LET(typed, typed_options(arguments));
    add_options(project.options, typed);
    return std::move(project.options);
}

void tell_if_not_built(const CompileOptions& options) {
    std::vector<Arch> built;
    for (const CodeTarget& target : built_targets(options)) built.push_back(target.real);
    if (!built.empty() && !std::ranges::contains(built, options.arch))
        tell(fmt("Compiling for {}, where the project builds for {}.", options.arch.name(), names_of(built)));
}

}  // namespace

Result<Launcher> chosen_launcher(const SourceArguments& arguments, const std::stop_token& stop) {
    if (arguments.remote.empty()) return Launcher();
    SPILLWAY_LET(remote, find_remote(arguments.remote));
    const auto tell_stage = [remote](ConnectionStage stage) {
        if (stage < ConnectionStage::connected) tell(describe(stage, remote));
    };
    const auto host = std::make_shared<RemoteHost>(remote, tell_stage);
    SPILLWAY_TRY(host->gpus(stop));
    return host->launcher();
}

Result<Gpu> chosen_gpu(Launcher& launcher, const SourceArguments& arguments, const std::stop_token& stop) {
    SPILLWAY_LET(gpus, launcher.gpus(stop));
    if (arguments.gpu < 0 || arguments.gpu >= std::ssize(gpus))
        return bad_input(fmt("There is no GPU {}. 'spillway doctor' lists the {} found.", arguments.gpu, gpus.size()));
    return gpus[arguments.gpu];
}

Result<Job> load_job(const SourceArguments& arguments, const Result<Gpu>& gpu) {
    if (!gpu && gpu.error().kind == ErrorKind::bad_input) return std::unexpected(gpu.error());
    SPILLWAY_LET(input, read_input(arguments.file, arguments.experiment));
    for (const std::string& note : input.notes) tell(note);
    SPILLWAY_LET(options, chosen_options(arguments));
    SPILLWAY_LET(replaying,
                 arguments.capture.empty() ? input.experiment : with_capture(input.experiment, arguments.capture));
    if (!arguments.capture.empty()) SPILLWAY_TRY(read_capture(arguments.capture));
    SPILLWAY_LET(experiment, with_own_database({input.source, replaying}, arguments));
    SPILLWAY_LET(job, make_job(input.source, experiment, options, arguments.kernel));
    SPILLWAY_LET(arch, !arguments.arch.empty() ? parse_arch(arguments.arch)
                                               : default_arch(job.source.text, job.options,
                                                              gpu ? std::optional(gpu->capability) : std::nullopt));
    job.options.arch = arch;
    tell_if_not_built(job.options);
    return arguments.revision.empty() ? std::move(job) : at_revision(std::move(job), arguments.revision);
}

std::vector<InputFile> inputs_of(const SourceArguments& arguments, const Job& job) {
    std::vector<InputFile> inputs = spillway::inputs_of(job);
    inputs.push_back({arguments.file, "the input"});
    inputs.push_back({arguments.compile_commands, "the project's compilation database"});
    inputs.push_back({linked_database(job.experiment), "the project's compilation database"});
    for (const fs::path& path : project_options(arguments).value_or(ProjectOptions{}).option_files)
        inputs.push_back({path, "one of the project's options files"});
    return inputs;
}

Result<Job> load_chosen_job(const SourceArguments& arguments, const Result<Gpu>& gpu) {
    SPILLWAY_LET(cap, chosen_cap(arguments));
    SPILLWAY_LET(job, load_job(arguments, gpu));
    SPILLWAY_LET(chosen, chosen_defines(arguments));
    std::erase_if(chosen, [&](const Define& macro) { return !std::ranges::contains(job.options.defines, macro); });
    SPILLWAY_LET(one, with_configuration(std::move(job), {cap, arguments.variant, chosen}));
    return arguments.cap.empty() ? as_built(std::move(one)) : std::move(one);
}

Result<Job> load_job_to_compile(const SourceArguments& arguments, std::optional<int> block,
                                const std::stop_token& stop) {
    SPILLWAY_LET(launcher, chosen_launcher(arguments, stop));
    SPILLWAY_LET(job,
                 load_chosen_job(arguments, arguments.arch.empty() ? chosen_gpu(launcher, arguments, stop) : Gpu{}));
    if (block) job.experiment.overrides.block = Dim3{static_cast<std::uint32_t>(*block)};
    return std::move(job);
}

bool names_project(const std::vector<std::string>& files, const SourceArguments& arguments) {
    return files.size() != 1 || is_project(files.front()) || arguments.arch.find_first_of(",;") != std::string::npos;
}

Result<ProjectRequest> project_request(const std::vector<std::string>& files, const SourceArguments& arguments,
                                       std::optional<int> block, const std::stop_token& stop) {
    if (files.empty() && (arguments.compile_commands.empty() || arguments.compile_commands == no_database))
        return bad_input("Name a file or a folder, or a project with --compile-commands.");
    const bool is_adapted = !arguments.variant.empty() || !arguments.capture.empty();
    if ((is_adapted || !arguments.experiment.empty()) && names_project(files, arguments))
        return bad_input("--variant, --experiment and --capture are for one source and one architecture.");
    SPILLWAY_LET(archs, parse_archs(arguments.arch));
    SPILLWAY_LET(options, typed_options(arguments));
    SPILLWAY_LET(cap, chosen_cap(arguments));
    const auto gpus_arch = [arguments, stop] {
        const auto gpu = chosen_launcher(arguments, stop).and_then([&](Launcher launcher) {
            return chosen_gpu(launcher, arguments, stop);
        });
        return std::vector{gpu ? Arch{gpu->capability} : Arch{}};
    };
    const auto adapt = [arguments](Job job) -> Result<Job> {
        SPILLWAY_LET(experiment,
                     arguments.capture.empty() ? job.experiment : with_capture(job.experiment, arguments.capture));
        job.experiment = experiment;
        SPILLWAY_LET(dated,
                     arguments.revision.empty() ? std::move(job) : at_revision(std::move(job), arguments.revision));
        return with_configuration(std::move(dated), {.variant = arguments.variant});
    };
    return ProjectRequest{.inputs = {files.begin(), files.end()},
                          .compile_commands = arguments.compile_commands,
                          .archs = archs,
                          .kernel = arguments.kernel,
                          .block = block,
                          .options = options,
                          .cap = arguments.cap.empty() ? std::nullopt : std::optional<Cap>(std::in_place, cap),
                          .usual_archs = gpus_arch,
                          .adapt = is_adapted || !arguments.revision.empty() ? std::function(adapt) : nullptr,
                          .experiment = arguments.experiment};
}

Result<Project> load_with_progress(CompilePool& pool, const ProjectRequest& request, const std::stop_token& stop) {
    SPILLWAY_LET(project,
                 load_project(pool, request, stop, [](std::size_t done, std::size_t total, const Sizing& latest) {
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

void tell_problems(const Project& project) {
    std::set<std::string> told;
    for (const Sizing& sizing : project.files)
        for (Diagnostic diagnostic : sizing.diagnostics) {
            if (diagnostic.file.empty()) diagnostic.file = sizing.file;
            if ((!sizing.succeeded || diagnostic.severity != Severity::note) &&
                told.insert(to_string(diagnostic)).second)
                tell(to_string(diagnostic));
        }
}

void tell_not_judged(const Project& project) {
    std::set<NotJudged> told;
    for (const Sizing& sizing : project.files)
        for (const NotJudged& each : sizing.not_judged)
            if (told.insert(each).second)
                tell(to_string(Diagnostic{Severity::warning,
                                          each.file,
                                          each.line > 0 ? std::optional(each.line) : std::nullopt,
                                          {},
                                          each.text()}));
}

bool has_database(const SourceArguments& arguments) {
    if (!arguments.compile_commands.empty()) return arguments.compile_commands != no_database;
    const auto input =
        role_of(arguments.file) == InputRole::source ? read_input(arguments.file, arguments.experiment) : cancelled();
    return input && !database_of(input->source.path, input->experiment).value_or(fs::path()).empty();
}

bool has_two_sides(const Arguments& arguments) {
    const auto sides = sources_of(arguments);
    return !arguments.diff.second.file.empty() || !arguments.diff.second_toolkit.empty() || sides[0] != sides[1];
}

std::string side_name(const SourceArguments& side) {
    return side.revision.empty() ? side.file : fmt("{} at {}", side.file, side.revision);
}

std::array<SourceArguments, 2> sources_of(const Arguments& arguments) {
    SourceArguments second = arguments.source;
    const SourceArguments& own = arguments.diff.second;
    for (const auto part : {&SourceArguments::file, &SourceArguments::kernel, &SourceArguments::variant,
                            &SourceArguments::cap, &SourceArguments::arch})
        if (!(own.*part).empty()) second.*part = own.*part;
    second.defines.insert(second.defines.end(), own.defines.begin(), own.defines.end());
    second.flags.insert(second.flags.end(), own.flags.begin(), own.flags.end());
    second.revision = own.revision;
    return {arguments.source, second};
}

}  // namespace spillway::cli
