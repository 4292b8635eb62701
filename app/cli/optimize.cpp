#include "engine/optimize/optimize.hpp"

#include <iostream>

#include <unistd.h>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/loading.hpp"
#include "engine/base/text.hpp"
#include "engine/optimize/patch.hpp"
#include "engine/report/optimization_report.hpp"
#include "engine/results/json.hpp"
#include "engine/worker/compile_pool.hpp"
#include "gui/report/html_report.hpp"
#include "gui/window/application.hpp"

namespace spillway::cli {

namespace {

Result<BuildPlace> agreed_place(const Arguments& arguments) {
    if (arguments.optimize.is_in_place) return BuildPlace::in_place;
    const std::string why = why_not_copied(fs::current_path(), arguments.optimize.build, arguments.command.front());
    if (why.empty()) return BuildPlace::copy;
    const std::string what =
        why +
        " So the patch has to be built here. Your files are restored afterwards, also after a crash or an interrupt.";
    if (isatty(STDIN_FILENO) == 0) return bad_input(what + " Pass --in-place to agree.");
    tell(what + " Go ahead? [y/N]");
    std::string answer;
    std::getline(std::cin, answer);
    if (lower_case(trim(answer)).starts_with('y')) return BuildPlace::in_place;
    return cancelled();
}

Result<ProgramRequest> program_request(const Arguments& arguments) {
    ProgramRequest request{arguments.command, fs::current_path(),      arguments.optimize.build,
                           BuildPlace::copy,  arguments.source.kernel, arguments.capture.top};
    if (!arguments.source.remote.empty())
        return bad_input(
            "A program is optimized on the machine that builds and runs it. With --remote, name a source file and "
            "--run or --capture.");
    if (request.build_command.empty()) return request;
    SPILLWAY_LET(place, agreed_place(arguments));
    request.place = place;
    return request;
}

Result<> check_optimize_usage(const Arguments& arguments) {
    const bool has_file = !arguments.source.file.empty();
    const bool has_program = !arguments.command.empty() && !arguments.sweep.runs_main;
    if (has_file == has_program || (!has_file && (arguments.sweep.runs_main || !arguments.source.capture.empty())))
        return bad_input(
            "Name either a source file, as in 'optimize main.cu --run -- ARGS', or a program, as in 'optimize --build "
            "make -- ./app ARGS'.");
    if (has_file && (!arguments.optimize.build.empty() || arguments.capture.top))
        return bad_input(
            "--build and --top are for a program. Leave out the source file, and name the program after --.");
    if (!parse_seconds(arguments.optimize.budget))
        return bad_input(
            fmt("--budget: '{}' is not a time. Write one such as 20s or 5min.", arguments.optimize.budget));
    if (const fs::path patch = arguments.optimize.patch;
        is_file(patch) && patch.extension() != ".patch" && patch.extension() != ".diff")
        return bad_input(
            fmt("{} exists and is not a patch. Write to another file, such as NAME.patch.", patch.string()));
    if (const std::string& report = arguments.report.output; !report.empty() && !report.ends_with(".html"))
        return bad_input("--report writes a web page. Name a file such as NAME.html.");
    for (const fs::path output : {arguments.optimize.patch, arguments.report.output})
        if (!output.empty() && (is_folder(output) || !is_folder(fs::absolute(output).parent_path())))
            return bad_input(fmt("{} cannot be written. Name a file in a folder that exists.", output.string()));
    return {};
}

Result<Optimization> run_optimize(const Arguments& arguments, const std::stop_token& stop) {
    SPILLWAY_TRY(check_optimize_usage(arguments));
    const bool has_file = !arguments.source.file.empty();
    SPILLWAY_LET(request, has_file ? ProgramRequest{} : program_request(arguments));
    SPILLWAY_LET(toolchain, find_toolchain(arguments.toolkit));
    SPILLWAY_LET(launcher, chosen_launcher(arguments.source, stop));
    const Result<Gpu> gpu = chosen_gpu(launcher, arguments.source, stop);
    SPILLWAY_LET(job, has_file ? load_job(arguments.source, gpu) : Job{});
    SPILLWAY_TRY(gpu);
    CompilePool pool(toolchain);
    const OptimizeOptions options{*gpu, Seconds(*parse_seconds(arguments.optimize.budget)),
                                  arguments.optimize.allows_inexact, [](const std::string& step) { tell(step); }};
    if (arguments.sweep.runs_main || !request.build_command.empty()) tell(runs_more_than_once);
    if (!has_file) return optimize_program(pool, launcher, request, options, stop);
    if (arguments.sweep.runs_main) return optimize_own_main(pool, launcher, job, arguments.command, options, stop);
    return optimize_job(pool, launcher, job, options, stop);
}

}  // namespace

Result<int> optimize(const Arguments& arguments, const std::stop_token& stop) {
    SPILLWAY_LET(optimization, run_optimize(arguments, stop));
    const std::string& patch_file = arguments.optimize.patch;
    const bool has_patch = !optimization.patch.empty();
    print(arguments.json ? json_text(optimization_json(optimization))
                         : optimization_text(optimization) + (patch_file.empty() ? optimization.patch : ""));
    // An empty one, so that no older patch is taken for this run's.
    if (!patch_file.empty()) SPILLWAY_TRY(write_file(patch_file, optimization.patch));
    if (has_patch && !patch_file.empty()) tell("Wrote " + patch_file);
    if (!arguments.report.output.empty()) {
        const gui::Application application(gui::Application::Screen::none);
        SPILLWAY_TRY(write_file(arguments.report.output, gui::html_report(optimization)));
    }
    if (arguments.sweep.apply) {
        SPILLWAY_TRY(apply_changes(optimization.files));
        for (const FileChange& file : optimization.files) tell(fmt("Changed {}", file.path.string()));
    }
    const auto was_tried = [](const KernelOptimization& kernel) { return kernel.candidates > 0; };
    return std::ranges::any_of(optimization.kernels, was_tried) ? exit_done : exit_failed;
}

}  // namespace spillway::cli
