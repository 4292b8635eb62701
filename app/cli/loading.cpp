#include "app/cli/loading.hpp"

#include "app/cli/console.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/compile_commands.hpp"
#include "engine/remote/host.hpp"
#include "engine/source/text_file.hpp"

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

Result<CompileOptions> chosen_options(const SourceArguments& arguments) {
    CompileOptions options;
    if (!arguments.compile_commands.empty()) {
        SPILLWAY_LET(project, read_compile_commands(arguments.compile_commands, fs::absolute(arguments.file)));
        options = project.options;
        if (!project.left_out.empty()) tell("Left out of the project's flags: " + join(project.left_out, " "));
    }
    options.compiler = compiler_names.parse(arguments.compiler).value_or(Compiler::automatic);
    SPILLWAY_LET(defines, chosen_defines(arguments));
    set_defines(options.defines, defines);
    for (const auto& folder : arguments.include_folders) options.include_folders.push_back(fs::current_path() / folder);
    if (!arguments.standard.empty()) options.standard = arguments.standard;
    options.fast_math |= arguments.fast_math;
    options.relocatable |= arguments.relocatable;
    options.flags.insert(options.flags.end(), arguments.flags.begin(), arguments.flags.end());
    return options;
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
    SPILLWAY_LET(file, read_text_file(arguments.file));
    const fs::path path = fs::absolute(arguments.file).lexically_normal();
    const bool is_named = !arguments.experiment.empty();
    const fs::path settings = is_named ? fs::path(arguments.experiment) : experiment_path(path);
    SPILLWAY_LET(experiment, is_named || is_file(settings) ? read_experiment(settings) : Experiment{.path = settings});
    SPILLWAY_LET(options, chosen_options(arguments));
    SPILLWAY_LET(arch, !arguments.arch.empty() ? parse_arch(arguments.arch) : gpu ? Arch{gpu->capability} : Arch{});
    options.arch = arch;
    return make_job({path, file.text}, experiment, options, arguments.kernel);
}

Result<Job> load_chosen_job(const SourceArguments& arguments, const Result<Gpu>& gpu) {
    const Cap cap = to_integer(arguments.cap);
    if (!cap && !arguments.cap.empty() && arguments.cap != "none")
        return bad_input(fmt("'{}' is not a cap. Write a number of registers, or none.", arguments.cap));
    SPILLWAY_LET(job, load_job(arguments, gpu));
    SPILLWAY_LET(chosen, chosen_defines(arguments));
    return with_recipe(std::move(job), {cap, arguments.variant, chosen});
}

Result<Job> load_job_to_compile(const SourceArguments& arguments, std::optional<int> block,
                                const std::stop_token& stop) {
    SPILLWAY_LET(launcher, chosen_launcher(arguments, stop));
    SPILLWAY_LET(job,
                 load_chosen_job(arguments, arguments.arch.empty() ? chosen_gpu(launcher, arguments, stop) : Gpu{}));
    if (block) job.experiment.settings["launch.block"] = {{std::to_string(*block)}};
    return std::move(job);
}

}  // namespace spillway::cli
