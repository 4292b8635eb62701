#include "app/cli/capture.hpp"

#include <csignal>

#include <sys/resource.h>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "engine/capture/capture_file.hpp"
#include "engine/job/capturing.hpp"
#include "engine/report/capture_text.hpp"
#include "engine/report/launch_summary_report.hpp"
#include "engine/report/program_report.hpp"
#include "engine/results/results_file.hpp"
#include "engine/results/verdict_caveats.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway::cli {
namespace {

/// So that a shell sees what it would have seen of the program, without a core dump of ours.
void end_by_signal(int number) {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(number, SIG_DFL);
    std::raise(number);
}

Result<> check_replaceable(const fs::path& output) {
    if (!is_file(output) || output.extension() == ".capture" || read_capture(output)) return {};
    return bad_input(
        fmt("{} exists and is not a capture. Write to another file, such as NAME.capture.", output.string()));
}

Result<CaptureRequest> capture_request(const Arguments& arguments) {
    const CaptureArguments& options = arguments.capture;
    const std::string& kernel = arguments.source.kernel;
    CaptureRequest request{.command = arguments.command,
                           .max_bytes = options.max_bytes.value_or(default_capture_limit),
                           .stop_after_seconds = parse_seconds(options.stop_after)};
    if (!options.stop_after.empty() && !request.stop_after_seconds)
        return bad_input(
            fmt("--stop-after: '{}' is not a time. Write one such as 20s, 5min or 1h.", options.stop_after));
    if (options.lists) return request;
    const bool names_file = options.output.ends_with(".capture") && !is_folder(options.output);
    if (names_file && options.top > 1)
        return bad_input(
            fmt("--top {} writes a folder of captures. Name a folder with -o, not {}.", *options.top, options.output));
    request.is_output_a_folder =
        !names_file && (options.top || options.output.ends_with('/') || is_folder(options.output));
    request.selection = {kernel.empty() ? std::vector<std::string>() : std::vector{kernel}, options.skip,
                         kernel.empty() || options.top, static_cast<std::size_t>(options.top.value_or(1)),
                         request.is_output_a_folder ? max_recorded_launches : 1};
    request.output = !options.output.empty() ? options.output
                                             : fs::path(request.command.front()).filename().string() +
                                                   (request.is_output_a_folder ? ".captures" : ".capture");
    if (!request.is_output_a_folder) SPILLWAY_TRY(check_replaceable(request.output));
    return request;
}

std::string survey_text(const ProgramSurvey& survey) {
    const CaptureReport& report = survey.report;
    std::string text = to_text(headroom_table(survey));
    for (const RecordedKernel& kernel : report.recorded)
        if (const KernelUse& use = *std::ranges::find(report.kernels, kernel.symbol, &KernelUse::symbol);
            use.launches() > 1 && !kernel.launches.empty())
            text += fmt("{}: {}\n", kernel.launches[0].path.filename().string(), describe_launches(use));
    for (const std::string& remark : headroom_remarks(survey)) text += remark + "\n";
    return text;
}

}  // namespace

void tell_what_happened(const CaptureReport& report, bool wanted_capture) {
    if (!report.printed.empty()) tell(trim(report.printed));
    for (const std::string& remark : remarks_on(report)) tell("spillway: " + remark);
    for (const RecordedKernel& kernel : report.recorded)
        if (!kernel.launches.empty()) tell("spillway: " + describe_capture(kernel));
    if (wanted_capture && report.first_capture() == nullptr && !report.kernels.empty())
        tell("It launched:\n" + to_text(kernels_table({report})));
}

Result<int> capture(const Arguments& arguments, const Context& context) {
    const auto& [engine, renderer, stop] = context;
    const auto toolchain = find_toolchain(arguments.toolkit);
    if (!arguments.toolkit.empty()) SPILLWAY_TRY(toolchain);
    SPILLWAY_LET(request, capture_request(arguments));
    request.cupti = toolchain.value_or(Toolchain{}).cupti;
    SPILLWAY_LET(launcher, engine.launcher(stop));
    SPILLWAY_LET(
        report, run_capture(*launcher, request, arguments.json ? Streams::output_to_errors : Streams::inherited, stop));

    tell_what_happened(report, !arguments.capture.lists);
    ProgramSurvey survey = survey_of(report);
    const bool surveys = request.is_output_a_folder && report.first_capture() != nullptr;
    if (surveys && toolchain && report.end.signal == 0) {
        CompilePool pool(*toolchain);
        measure_headrooms(survey, pool, *launcher, stop);
    }
    if (arguments.json) {
        print(json_text(capture_report_json(survey)));
    } else if (surveys || (arguments.capture.lists && !report.kernels.empty())) {
        print(surveys ? survey_text(survey) : to_text(kernels_table(survey)));
        if (const std::string idle = idle_remark(report); !idle.empty()) tell(idle);
    }
    if (report.end.signal != 0 && !launcher->is_remote()) end_by_signal(report.end.signal);
    return report.end.status != 0 ? report.end.status : report.problem.empty() ? exit_done : exit_failed;
}

Result<int> replay(const Arguments& arguments, const Context& context) {
    const auto& [engine, renderer, stop] = context;
    const fs::path path = arguments.source.file;
    SPILLWAY_LET(recorded, read_capture(path));
    SPILLWAY_LET(launcher, engine.launcher(stop));
    SPILLWAY_LET(gpu, engine.gpu(arguments.source.gpu, stop));
    SPILLWAY_LET(pool, engine.pool());
    Timing timing{cache_names.parse(arguments.sweep.cache).value_or(CacheMode::flushed)};
    timing.timeout_seconds = arguments.sweep.timeout.value_or(timing.timeout_seconds);
    SPILLWAY_LET(replay, replay_capture(*pool, *launcher, path, gpu, {timing, arguments.capture.tolerance},
                                        arguments.sweep.cache.empty(), stop));
    const Outcome& outcome = replay.outcome;
    timing.cache = replay.cache;

    for (const std::string& remark : outcome.remarks) tell(remark);
    const bool has_passed = outcome.status == Status::ok;
    ReplayedCapture replayed{summary_of(recorded, path)};
    if (has_passed) replayed = {replayed.summary, summarize(outcome.samples_ms), outcome.reproduction};
    if (arguments.json)
        print(json_text({{"format", json_format},
                         {"device", gpu.name},
                         {"status", status_names[outcome.status]},
                         {"cause", text_or_null(outcome.cause)},
                         {"remarks", outcome.remarks},
                         {"timing",
                          {{"cache", cache_names[timing.cache]},
                           {"timer", timer_names[outcome.timer]},
                           {"floor_ms", or_null(outcome.timer_floor_ms)}}},
                         {"capture", replay_json(replayed)}}));
    else if (has_passed)
        print(fmt("{}: {}, L2 {}\n{}\n", recorded.kernel(), gpu.name, cache_names[timing.cache],
                  trim(describe(replayed) + " " + replay_warning(replayed))));
    if (has_passed) return exit_done;
    return fail(ErrorKind::failed, outcome.cause);
}

Result<Arguments> after_running_main(Arguments arguments, const Context& context) {
    if (!std::exchange(arguments.sweep.runs_main, false)) return arguments;
    const auto& [engine, renderer, stop] = context;
    SPILLWAY_LET(launcher, engine.launcher(stop));
    SPILLWAY_LET(gpu, engine.gpu(arguments.source.gpu, stop));
    SPILLWAY_LET(job, engine.load_job(arguments.source, gpu));
    SPILLWAY_LET(pool, engine.pool());
    tell(fmt("Building and running {}", job.source.path.filename().string()));
    SPILLWAY_LET(request, request_for_own_main(*pool, job, arguments.command, stop));
    SPILLWAY_LET(report, run_capture(*launcher, request, Streams::output_to_errors, stop));
    tell_what_happened(report, true);
    if (stop.stop_requested() || report.end.signal == SIGINT) return cancelled();
    const KeptCapture* kept = report.first_capture();
    if (kept == nullptr) return fail(ErrorKind::failed, "Nothing was captured.");
    arguments.source.capture = kept->path;
    if (!arguments.source.kernel.empty() || !job.experiment.text_of("kernel").empty())
        arguments.source.kernel = kept->capture.kernel();
    return arguments;
}

}  // namespace spillway::cli
