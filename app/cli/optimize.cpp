#include "engine/optimize/optimize.hpp"

#include <iostream>

#include <unistd.h>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "engine/base/text.hpp"
#include "engine/optimize/patch.hpp"
#include "engine/report/optimization_report.hpp"
#include "engine/results/json.hpp"
#include "engine/worker/compile_pool.hpp"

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
    if (!arguments.remote_gpu.empty())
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

Result<Optimization> run_optimize(const Arguments& arguments, const Context& context) {
    SPILLWAY_TRY(check_optimize_usage(arguments));
    Engine::OptimizeRequest request{.source = arguments.source,
                                    .budget = Seconds(*parse_seconds(arguments.optimize.budget)),
                                    .allows_inexact = arguments.optimize.allows_inexact};
    if (arguments.sweep.runs_main) request.main_arguments = arguments.command;
    if (arguments.source.file.empty()) {
        SPILLWAY_LET(program, program_request(arguments));
        request.program = program;
    }
    return context.engine.optimize(request, context.stop);
}

}  // namespace

Result<int> optimize(const Arguments& arguments, const Context& context) {
    SPILLWAY_LET(optimization, run_optimize(arguments, context));
    const std::string& patch_file = arguments.optimize.patch;
    const bool has_patch = !optimization.patch.empty();
    print(arguments.json ? json_text(optimization_json(optimization))
                         : optimization_text(optimization) + (patch_file.empty() ? optimization.patch : ""));
    // An empty one, so that no older patch is taken for this run's.
    if (!patch_file.empty()) SPILLWAY_TRY(write_file(patch_file, optimization.patch));
    if (has_patch && !patch_file.empty()) tell("Wrote " + patch_file);
    if (!arguments.report.output.empty())
        SPILLWAY_TRY(write_file(arguments.report.output, context.renderer->web_page(optimization)));
    if (arguments.sweep.apply) {
        SPILLWAY_TRY(apply_changes(optimization.files));
        for (const FileChange& file : optimization.files) tell(fmt("Changed {}", file.path.string()));
    }
    const auto was_tried = [](const KernelOptimization& kernel) { return kernel.candidates > 0; };
    return std::ranges::any_of(optimization.kernels, was_tried) ? exit_done : exit_failed;
}

}  // namespace spillway::cli
