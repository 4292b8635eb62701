#include "app/cli/loading.hpp"

#include <algorithm>

#include "app/cli/console.hpp"
#include "engine/base/text.hpp"
#include "engine/capture/capture_file.hpp"
#include "engine/compile/compile_commands.hpp"
#include "engine/compile/flags.hpp"
#include "engine/experiment/captured_launch.hpp"
#include "engine/job/input.hpp"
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
    if (arguments.compile_commands.empty()) return {};
    return read_compile_commands(arguments.compile_commands, fs::absolute(arguments.file));
}

Result<CompileOptions> chosen_options(const SourceArguments& arguments) {
    SPILLWAY_LET(project, project_options(arguments));
    for (const std::string& note : project.notes) tell(note);
    if (!project.warning.empty()) tell("warning: " + project.warning);
    SPILLWAY_LET(defines, chosen_defines(arguments));
    CompileOptions typed{.compiler = compiler_names.parse(arguments.compiler).value_or(Compiler::automatic),
                         .defines = defines,
                         .standard = arguments.standard,
                         .fast_math = arguments.fast_math,
                         .relocatable = arguments.relocatable};
    for (const auto& folder : arguments.include_folders) typed.include_folders.push_back(fs::current_path() / folder);
    for (const std::string& flag : arguments.flags) SPILLWAY_TRY(add_flag(typed, flag, fs::current_path()));
    add_options(project.options, typed);
    return std::move(project.options);
}

void tell_if_not_built(const CompileOptions& options) {
    std::vector<std::string> names;
    for (const CodeTarget& target : built_targets(options)) names.push_back(target.real.name());
    if (!names.empty() && !std::ranges::contains(names, options.arch.name()))
        tell(fmt("Compiling for {}, where the project builds for {}.", options.arch.name(), join(names, ", ")));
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
    SPILLWAY_LET(experiment,
                 arguments.capture.empty() ? input.experiment : with_capture(input.experiment, arguments.capture));
    if (!arguments.capture.empty()) SPILLWAY_TRY(read_capture(arguments.capture));
    SPILLWAY_LET(job, make_job(input.source, experiment, options, arguments.kernel));
    SPILLWAY_LET(arch, !arguments.arch.empty()
                           ? parse_arch(arguments.arch)
                           : default_arch(job.options, gpu ? std::optional(gpu->capability) : std::nullopt));
    job.options.arch = arch;
    tell_if_not_built(job.options);
    return std::move(job);
}

std::vector<InputFile> inputs_of(const SourceArguments& arguments, const Job& job) {
    std::vector<InputFile> inputs = spillway::inputs_of(job);
    inputs.push_back({arguments.file, "the input"});
    inputs.push_back({arguments.compile_commands, "the project's compilation database"});
    for (const fs::path& path : project_options(arguments).value_or(ProjectOptions{}).option_files)
        inputs.push_back({path, "one of the project's options files"});
    return inputs;
}

Result<Job> load_chosen_job(const SourceArguments& arguments, const Result<Gpu>& gpu) {
    const Cap cap = to_integer(arguments.cap);
    if (!cap && !arguments.cap.empty() && arguments.cap != "none")
        return bad_input(fmt("'{}' is not a cap. Write a number of registers, or none.", arguments.cap));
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

}  // namespace spillway::cli
