#include "engine/capture/program_run.hpp"

#include <algorithm>
#include <map>

#include "engine/base/text.hpp"
#include "engine/capture/capture_file.hpp"
#include "engine/capture/capture_json.hpp"
#include "engine/capture/recorder_service.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

/// A private folder on the output's file system.
Result<TempFolder> folder_beside(const fs::path& output) {
    if (is_present(output) && !is_file(output))
        return bad_input(fmt("Cannot write {}: it is not a regular file. Name a file.", output.string()));
    return TempFolder::create_in(real_path(output).parent_path());
}

/// As if the program had been one process.
ProcessLog merged_logs(const fs::path& folder) {
    ProcessLog all{.has_ended = true};
    std::map<std::string, KernelUse> kernels;
    std::error_code error;
    for (const auto& entry : fs::directory_iterator(folder, error)) {
        if (entry.path().extension() != process_log_ending) continue;
        const ProcessLog log = read_file(entry.path()).and_then(parse_capture_json<ProcessLog>).value_or(ProcessLog{});
        for (const KernelUse& kernel : log.kernels) kernels[kernel.symbol].add(kernel);
        all.attempts.insert(all.attempts.end(), log.attempts.begin(), log.attempts.end());
        if (!log.problem.empty()) all.problem = log.problem;
        all.has_ended &= log.has_ended;
        all.recording_ns = std::max(all.recording_ns, log.recording_ns);
        all.has_graph_pauses |= log.has_graph_pauses;
    }
    for (auto& [symbol, kernel] : kernels) all.kernels.push_back(std::move(kernel));
    std::ranges::stable_sort(all.kernels, std::greater(), &KernelUse::total_ns);
    mark_phases(all.kernels);
    return all;
}

std::string name_of(const std::string& symbol) {
    return without_parameters(readable_signature(symbol));
}

std::string why_not_captured(const Selection& selection, const KernelUse& kernel, const ProcessLog& log) {
    const std::string name = name_of(kernel.symbol);
    for (const CaptureAttempt& attempt : log.attempts)
        if (attempt.symbol == kernel.symbol && !attempt.problem.empty())
            return fmt("{} was not captured. {}", name, attempt.problem);
    std::uint64_t launches = 0;
    for (const KernelUse& each :
         selection.takes_longest ? std::vector{kernel} : matching_kernels(selection, log.kernels))
        launches += each.launches();
    if (launches <= selection.skip.value_or(0))
        return fmt("{} was launched only {}, so skipping {} leaves none.", name, count_of(launches, "time", "times"),
                   *selection.skip);
    if (kernel.direct_launches == 0 && kernel.summary.groups.empty())
        return fmt(
            "{} ran only in a conditional node of a CUDA graph, or in a graph that can be launched from the device. It "
            "cannot be captured there. Name another kernel.",
            name);
    if (!selection.names_kernel())
        return fmt(
            "No launch of {} was captured, as its time was known too late or other work was still running. Name it "
            "with --kernel.",
            name);
    return fmt(
        "No launch of {} could be captured: the program ended during it, was building a CUDA graph, or has no "
        "one process with that many launches.",
        name);
}

fs::path output_for(const CaptureRequest& request, std::size_t rank, const std::string& symbol) {
    if (!request.is_output_a_folder) return request.output;
    std::string name = unqualified_name(name_of(symbol)).substr(0, 60);
    std::ranges::replace_if(name, std::not_fn(is_identifier_char), '_');
    return request.output / fmt("{}-{}.capture", rank + 1, name);
}

Result<std::vector<KeptCapture>> keep_captures(const Selection& selection, const KernelUse& kernel,
                                               const ProcessLog& log, std::uint64_t all_kernels_ns,
                                               const fs::path& output) {
    std::vector<CaptureAttempt> chosen;
    std::vector<KeptCapture> kept;
    for (CaptureAttempt& attempt : chosen_attempts(selection, kernel, log.attempts)) {
        SPILLWAY_LET(capture, read_capture(attempt.file));
        // Two files of a program can each have a kernel of that name.
        if (!kept.empty() &&
            (capture.cubin_bytes != kept[0].capture.cubin_bytes || capture.registers != kept[0].capture.registers))
            continue;
        capture.origin.time_ns = attempt.time_ns;
        std::ranges::sort(attempt.repeats_ns);
        if (!attempt.repeats_ns.empty())
            capture.origin.repeat_ns = attempt.repeats_ns[(attempt.repeats_ns.size() - 1) / 2];
        kept.push_back({sibling_path(output, kept.size()), std::move(capture)});
        chosen.push_back(std::move(attempt));
    }
    if (kept.empty()) return bad_input(why_not_captured(selection, kernel, log));
    const std::vector<std::uint64_t> times = represented_ns(kernel, chosen);
    for (std::size_t i = kept.size(); i-- > 0;) {
        auto& [path, capture] = kept[i];
        capture.in_program = {kernel.summary, kernel.launches(), kernel.total_ns, all_kernels_ns};
        for (std::size_t other = i; other < (i == 0 ? kept.size() : i + 1); ++other)
            capture.in_program->siblings.push_back({kept[other].capture.id, times[other]});
        SPILLWAY_TRY(update_description(chosen[i].file, capture));
        SPILLWAY_TRY(move_capture(chosen[i].file, real_path(path)));
    }
    return kept;
}

void keep_all(const CaptureRequest& request, const ProcessLog& log, CaptureReport& report) {
    const Selection& selection = *request.selection;
    std::vector<std::string> problems;
    for (const KernelUse& kernel : chosen_kernels(selection, log.kernels, log.attempts)) {
        const auto kept = keep_captures(selection, kernel, log, report.all_kernels_ns(),
                                        output_for(request, report.recorded.size(), kernel.symbol));
        report.recorded.push_back(
            {kernel.symbol, kept.value_or(std::vector<KeptCapture>()), kept ? "" : kept.error().message});
        if (!kept) problems.push_back(kept.error().message);
    }
    if (report.recorded.empty())
        problems = {selection.patterns.empty()
                        ? "The program launched only an autotuner's own kernels."
                        : fmt("The program launched no kernel that matches '{}'.", join(selection.patterns, "' or '"))};
    report.problem = join(problems, " ");
}

Result<std::vector<std::string>> command_in(const fs::path& folder, const CaptureRequest& request) {
    std::vector<std::string> command = request.command;
    if (command.empty() || command.front().empty()) return bad_input("Name the program to run.");
    if (request.executable.empty()) return command;
    command.front() = folder / fs::path(command.front()).filename();
    SPILLWAY_TRY(write_file(command.front(), request.executable, Sync::no));
    std::error_code error;
    fs::permissions(command.front(), fs::perms::owner_all, error);
    return command;
}

Result<CaptureReport> run_with_recorder(const CaptureRequest& request, const fs::path& library, Streams streams,
                                        const std::stop_token& stop) {
    SPILLWAY_LET(shared, !request.selection           ? TempFolder::create()
                         : request.is_output_a_folder ? TempFolder::create_in(real_path(request.output))
                                                      : folder_beside(request.output));
    SPILLWAY_LET(own, TempFolder::create());
    SPILLWAY_TRY(write_file(shared.path() / recorder_settings_name,
                            capture_json(RecorderSettings{request.selection, request.max_bytes, request.cupti}),
                            Sync::no));
    SPILLWAY_LET(command, command_in(own.path(), request));
    const UserProgram program{command,
                              request.folder,
                              {{"CUDA_INJECTION64_PATH", library}, {recorder_folder_variable, shared.path()}},
                              streams};
    std::stop_source ending;
    const std::stop_callback on_stop(stop, [&] { ending.request_stop(); });
    const RecorderService service(
        shared.path(), request.stop_after_seconds.transform([](double seconds) { return Seconds(seconds); }),
        [&] { return merged_logs(shared.path()).has_ended; }, [&] { ending.request_stop(); });
    const auto start = Clock::now();
    SPILLWAY_LET(finished, run_user_program(program, ending.get_token()));
    const auto wall_ns = static_cast<std::uint64_t>(std::chrono::nanoseconds(Clock::now() - start).count());

    const ProcessLog log = merged_logs(shared.path());
    CaptureReport report{.end = finished.end,
                         .kernels = log.kernels,
                         .is_complete = log.has_ended,
                         .printed = finished.output,
                         .was_stopped = service.has_stopped_program()};
    if (report.was_stopped) report.end = {};
    if (!log.has_graph_pauses && wall_ns > log.recording_ns) report.program_ns = wall_ns - log.recording_ns;
    if (log.kernels.empty())
        report.problem = log.problem.empty() ? "The program launched no kernel." : log.problem;
    else if (request.selection)
        keep_all(request, log, report);
    return report;
}

}  // namespace

Result<CaptureReport> capture_program(const CaptureRequest& request, Streams streams, const std::stop_token& stop) {
    const fs::path library = program_folder() / recorder_library_name;
    if (!is_file(library))
        return fail(ErrorKind::missing,
                    fmt("{} is missing. It belongs beside spillway; build or unpack both again.", library.string()));
    const bool makes_folder = request.selection && request.is_output_a_folder && !is_folder(request.output);
    if (makes_folder) SPILLWAY_TRY(make_capture_folder(request.output));
    auto report = run_with_recorder(request, library, streams, stop);
    if (std::error_code error; makes_folder) fs::remove(request.output, error);  // only if it is still empty
    return report;
}

const KeptCapture* CaptureReport::first_capture() const {
    for (const RecordedKernel& kernel : recorded)
        if (!kernel.launches.empty()) return kernel.launches.data();
    return nullptr;
}

std::uint64_t CaptureReport::all_kernels_ns() const {
    std::uint64_t sum = 0;
    for (const KernelUse& kernel : kernels) sum += kernel.total_ns;
    return sum;
}

Result<> make_capture_folder(const fs::path& folder) {
    std::error_code error;
    if (fs::create_directories(folder, error)) fs::permissions(folder, fs::perms::owner_all, error);
    if (is_folder(folder)) return {};
    return bad_input(fmt("Cannot make the folder {}: {}. Name another.", folder.string(), error.message()));
}

Result<fs::path> captures_folder() {
    const fs::path data = xdg_folder("XDG_DATA_HOME", ".local/share");
    fs::path folder = data / "spillway/captures";
    if (!data.empty() && make_capture_folder(folder)) return folder;
    return bad_input(
        fmt("Cannot make {} for captures. Set XDG_DATA_HOME to a folder that you may write to.", folder.string()));
}

Result<> write_remote_description(const fs::path& path, const Capture& description) {
    SPILLWAY_TRY(check_capture(description));
    SPILLWAY_LET(folder, folder_beside(path));
    SPILLWAY_TRY(write_capture(folder.path() / "draft", description, {}));
    return move_capture(folder.path() / "draft", real_path(path));
}

}  // namespace spillway
