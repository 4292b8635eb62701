#include "engine/job/capturing.hpp"

#include "engine/base/hash.hpp"
#include "engine/base/text.hpp"
#include "engine/capture/capture_file.hpp"
#include "engine/job/launching.hpp"
#include "engine/launch/captured_workload.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/source/text_file.hpp"
#include "engine/syntax/python_source.hpp"
#include "engine/worker/compile_pool.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway {
namespace {

std::string capture_file_name(std::string_view what, std::string_view key) {
    std::string name(what.substr(0, 60));
    std::ranges::replace_if(name, std::not_fn(is_identifier_char), '_');
    return fmt("{}-{:08x}.capture", name, static_cast<std::uint32_t>(hash_of(key)));
}

/// A program that runs the script, with the source's CUDA in its strings, as if from the script's own file.
Result<std::string> script_runner(const Source& source) {
    SPILLWAY_LET(file, read_text_file(source.path));
    SPILLWAY_LET(script, stored_text(source.path, file.text, source.text));
    const auto literal = [](std::string_view text) {
        std::string digits;
        for (const char c : text) digits += fmt("{:02x}", static_cast<unsigned char>(c));
        return fmt("os.fsdecode(bytes.fromhex('{}'))", digits);
    };
    return fmt(
        "#!/usr/bin/env python3\nimport os, sys\nsys.argv[0] = __file__ = {}\nsys.path[0] = os.path.dirname(__file__)\n"
        "exec(compile({}, __file__, 'exec'))\n",
        literal(source.path.native()), literal(script));
}

}  // namespace

Result<CaptureReport> run_capture(Launcher& launcher, CaptureRequest request, Streams streams,
                                  const std::stop_token& stop) {
    const fs::path output = request.output.empty() ? fs::path() : real_path(request.output);
    if (!launcher.is_remote() && streams != Streams::collected) return capture_program(request, streams, stop);
    request.output =
        launcher.is_remote() ? fs::path(capture_file_name(output.stem().native(), output.native())) : output;
    if (launcher.is_remote() && request.is_output_a_folder) request.output.replace_extension(".captures");
    if (launcher.is_remote()) request.cupti.clear();
    SPILLWAY_LET(report, launcher.capture(request, stop));
    if (!launcher.is_remote() || report.first_capture() == nullptr) return std::move(report);
    if (request.is_output_a_folder) SPILLWAY_TRY(make_capture_folder(output));
    for (RecordedKernel& kernel : report.recorded)
        for (std::size_t i = 0; auto& [path, capture] : kernel.launches) {
            capture.remote_path = path;
            path = request.is_output_a_folder ? output / path.filename() : sibling_path(output, i++);
            SPILLWAY_TRY(write_remote_description(path, capture));
        }
    return std::move(report);
}

Result<CaptureRequest> request_for_own_main(CompilePool& pool, const Job& job, std::vector<std::string> arguments,
                                            const std::stop_token& stop) {
    const fs::path& source = job.source.path;
    Selection selection{.takes_longest = true, .launches = max_recorded_launches};
    for (const KernelText& kernel : outline_of(job.source, job.options.include_folders).kernels)
        selection.patterns.push_back(kernel.name);
    if (!job.kernel.empty()) selection.patterns = {job.kernel};
    SPILLWAY_LET(output, kept_capture_path(source.stem().native(), source.native()));
    SPILLWAY_LET(executable, is_python(source) ? script_runner(job.source)
                                               : pool.build_program(job.source, as_built(job).options, stop));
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

}  // namespace spillway
