#include "engine/capture/program_run.hpp"

#include <algorithm>
#include <map>

#include "engine/base/text.hpp"
#include "engine/capture/capture_file.hpp"
#include "engine/capture/capture_json.hpp"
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
    }
    for (auto& [symbol, kernel] : kernels) all.kernels.push_back(std::move(kernel));
    std::ranges::stable_sort(all.kernels, std::greater(), &KernelUse::total_ns);
    return all;
}

std::string name_of(const std::string& symbol) {
    return without_parameters(readable_signature(symbol));
}

std::string why_not_captured(const Selection& selection, const std::vector<KernelUse>& kernels) {
    const std::vector<KernelUse> matching = matching_kernels(selection, kernels);
    if (matching.empty())
        return fmt("The program launched no kernel that matches '{}'.", join(selection.patterns, "' or '"));
    const std::string name = name_of(matching.front().symbol);
    std::uint64_t launches = 0;
    for (const KernelUse& kernel : std::span(matching).first(selection.takes_longest ? 1 : matching.size()))
        launches += kernel.direct_launches;
    if (launches == 0)
        return fmt(
            "{} ran only inside a CUDA graph, where it cannot be captured. Run the program without graphs, or "
            "name another kernel.",
            name);
    if (launches <= selection.skip.value_or(0))
        return fmt("{} was launched only {}, so skipping {} leaves none.", name, count_of(launches, "time", "times"),
                   *selection.skip);
    if (selection.takes_longest)
        return fmt("{} has the most GPU time, but took the lead too late to be captured. Name it with --kernel.", name);
    return fmt(
        "No launch of {} could be captured: the program ended during it, was recording a CUDA graph, or has no "
        "one process with that many launches.",
        name);
}

Result<Capture> keep_capture(const CaptureRequest& request, const ProcessLog& log) {
    const CaptureAttempt* chosen = chosen_attempt(*request.selection, log.kernels, log.attempts);
    if (chosen == nullptr) return bad_input(why_not_captured(*request.selection, log.kernels));
    if (chosen->file.empty())
        return bad_input(fmt("{} was not captured. {}", name_of(chosen->symbol), chosen->problem));
    SPILLWAY_LET(capture, read_capture(chosen->file));
    if (std::vector<std::uint64_t> repeats = chosen->repeats_ns; !repeats.empty()) {
        std::ranges::sort(repeats);
        capture.origin.repeat_ns = repeats[(repeats.size() - 1) / 2];
        SPILLWAY_TRY(update_description(chosen->file, capture));
    }
    SPILLWAY_TRY(move_capture(chosen->file, real_path(request.output)));
    return std::move(capture);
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

}  // namespace

Result<CaptureReport> capture_program(const CaptureRequest& request, Streams streams, const std::stop_token& stop) {
    const fs::path library = program_folder() / recorder_library_name;
    if (!is_file(library))
        return fail(ErrorKind::missing,
                    fmt("{} is missing. It belongs beside spillway; build or unpack both again.", library.string()));
    SPILLWAY_LET(shared, request.selection ? folder_beside(request.output) : TempFolder::create());
    SPILLWAY_LET(own, TempFolder::create());
    SPILLWAY_TRY(write_file(shared.path() / recorder_settings_name,
                            capture_json(RecorderSettings{request.selection, request.max_bytes, request.cupti}),
                            Sync::no));
    SPILLWAY_LET(command, command_in(own.path(), request));
    const UserProgram program{command,
                              request.folder,
                              {{"CUDA_INJECTION64_PATH", library}, {recorder_folder_variable, shared.path()}},
                              streams};
    SPILLWAY_LET(finished, run_user_program(program, stop));

    const ProcessLog log = merged_logs(shared.path());
    CaptureReport report{
        .end = finished.end, .kernels = log.kernels, .is_complete = log.has_ended, .printed = finished.output};
    if (log.kernels.empty()) {
        report.problem = log.problem.empty() ? "The program launched no kernel." : log.problem;
    } else if (request.selection) {
        auto kept = keep_capture(request, log);
        if (kept) report.capture = std::move(*kept);
        if (kept) report.output = request.output;
        if (!kept) report.problem = kept.error().message;
    }
    return report;
}

Result<fs::path> captures_folder() {
    const fs::path data = xdg_folder("XDG_DATA_HOME", ".local/share");
    fs::path folder = data / "spillway/captures";
    std::error_code error;
    if (!data.empty() && fs::create_directories(folder, error)) fs::permissions(folder, fs::perms::owner_all, error);
    if (!data.empty() && is_folder(folder)) return folder;
    return bad_input(
        fmt("Cannot make {} for captures. Set XDG_DATA_HOME to a folder that you may write to.", folder.string()));
}

Result<> write_remote_description(const fs::path& path, const CaptureReport& report) {
    Capture description = *report.capture;
    description.remote_path = report.output;
    SPILLWAY_TRY(check_capture(description));
    SPILLWAY_LET(folder, folder_beside(path));
    SPILLWAY_TRY(write_capture(folder.path() / "draft", description, {}));
    return move_capture(folder.path() / "draft", real_path(path));
}

}  // namespace spillway
