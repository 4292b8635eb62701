#include "engine/job/capturing.hpp"

#include "engine/base/hash.hpp"
#include "engine/base/text.hpp"
#include "engine/capture/capture_file.hpp"
#include "engine/compile/compile_commands.hpp"
#include "engine/job/launching.hpp"
#include "engine/launch/captured_workload.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/source/text_file.hpp"
#include "engine/worker/compile_pool.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway {
namespace {

std::string capture_file_name(std::string_view what, std::string_view key) {
    std::string name(what.substr(0, 60));
    std::ranges::replace_if(name, std::not_fn(is_identifier_char), '_');
    return fmt("{}-{:08x}.capture", name, static_cast<std::uint32_t>(hash_of(key)));
}

std::vector<fs::path> databases_near(const CaptureOrigin& origin) {
    std::vector<fs::path> found;
    const fs::path folder = origin.folder;
    for (const fs::path& start :
         {(folder / origin.program).parent_path(), folder, fs::path(origin.source).parent_path()})
        for (const fs::path& database : databases_above(start))
            if (!std::ranges::contains(found, database)) found.push_back(database);
    return found;
}

/// In itself or in a header of its own.
bool defines_kernel(const CompileCommand& command, const std::string& name) {
    const auto project = options_of(command, {});
    const auto file = project ? read_text_file(command.file) : cancelled();
    return file && std::ranges::any_of(outline_of({command.file, file->text}, project->options.include_folders).kernels,
                                       [&](const KernelText& kernel) { return unqualified_name(kernel.name) == name; });
}

}  // namespace

Result<CaptureReport> run_capture(Launcher& launcher, CaptureRequest request, Streams streams,
                                  const std::stop_token& stop) {
    const fs::path output = request.output.empty() ? fs::path() : real_path(request.output);
    if (!launcher.is_remote() && streams != Streams::collected) return capture_program(request, streams, stop);
    request.output =
        launcher.is_remote() ? fs::path(capture_file_name(output.stem().native(), output.native())) : output;
    if (launcher.is_remote()) request.cupti.clear();
    SPILLWAY_LET(report, launcher.capture(request, stop));
    if (launcher.is_remote() && report.capture) {
        SPILLWAY_TRY(write_remote_description(output, report));
        report.capture->remote_path = std::exchange(report.output, output);
    }
    return std::move(report);
}

Result<CaptureRequest> request_for_own_main(CompilePool& pool, const Job& job, std::vector<std::string> arguments,
                                            const std::stop_token& stop) {
    const fs::path& source = job.source.path;
    Selection selection{.takes_longest = true};
    for (const KernelText& kernel : outline_of(job.source, job.options.include_folders).kernels)
        selection.patterns.push_back(kernel.name);
    if (!job.kernel.empty()) selection.patterns = {job.kernel};
    SPILLWAY_LET(output, kept_capture_path(source.stem().native(), source.native()));
    SPILLWAY_LET(executable, pool.build_program(job.source, as_built(job).options, stop));
    arguments.insert(arguments.begin(), source.stem());
    return CaptureRequest{.command = std::move(arguments),
                          .executable = std::move(executable),
                          .selection = selection,
                          .output = output,
                          .cupti = pool.toolchain().cupti};
}

Result<fs::path> kept_capture_path(std::string_view what, std::string_view key) {
    return captures_folder().transform([&](const fs::path& folder) { return folder / capture_file_name(what, key); });
}

Result<Replayed> replay_capture(CompilePool& pool, Launcher& launcher, const fs::path& path, const Gpu& gpu,
                                const OriginalTrial& trial, bool matches_cache, const std::stop_token& stop) {
    SPILLWAY_LET(capture, read_capture(path));
    SPILLWAY_LET(session, open_gpu_session(pool, launcher, gpu, stop).get());
    Preparation preparation = session.preparation_of(captured_workload(capture, fs::absolute(path), {}, {}));
    preparation.timeout_seconds = trial.timing.timeout_seconds;
    preparation.tolerance = trial.tolerance;
    launcher.prepare(std::move(preparation));
    Replayed replayed = replay_original(
        launcher, trial, matches_cache ? summary_of(capture, "").time_in_program_ms : std::nullopt, stop);
    if (stop.stop_requested()) return cancelled();
    if (const auto loss = launcher.loss()) return std::unexpected(*loss);
    return replayed;
}

std::optional<KernelSource> find_kernel_source(const Capture& capture) {
    const std::string name = unqualified_name(capture.kernel());
    const fs::path named = is_file(capture.origin.source) ? real_path(capture.origin.source) : fs::path();
    for (const fs::path& database : databases_near(capture.origin)) {
        const auto read = read_database(database);
        if (!read) continue;
        for (const CompileCommand* command : (*read)->cuda_commands_near(named.empty() ? database : named))
            if (command->file == named || defines_kernel(*command, name)) return KernelSource{command->file, database};
    }
    return named.empty() ? std::nullopt : std::optional(KernelSource{named});
}

}  // namespace spillway
