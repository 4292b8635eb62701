#pragma once

#include "engine/capture/program_run.hpp"
#include "engine/job/launching.hpp"

namespace spillway {

/// Runs the request's program on the launcher's machine. A capture that is made on a remote one stays there, and the
/// request's output is a small file that stands for it. Only a program on this machine can share our streams.
[[nodiscard]] Result<CaptureReport> run_capture(Launcher& launcher, CaptureRequest request, Streams streams,
                                                const std::stop_token& stop);

/// Builds the job's file as a program, or takes its Python script, and asks for its kernel; with none chosen, for that
/// of the file's kernels which has the most GPU time. The capture goes into `captures_folder`, in place of the file's
/// last.
[[nodiscard]] Result<CaptureRequest> request_for_own_main(CompilePool& pool, const Job& job,
                                                          std::vector<std::string> arguments,
                                                          const std::stop_token& stop);

/// A file in `captures_folder`, named after `what`. Each `key` has its own.
[[nodiscard]] Result<fs::path> kept_capture_path(std::string_view what, std::string_view key);

/// Checks and times a capture's own cubin, which needs no source. With `matches_cache`, the trial's cache state gives
/// way to the one that comes closest to the program's time.
[[nodiscard]] Result<Replayed> replay_capture(CompilePool& pool, Launcher& launcher, const fs::path& path,
                                              const Gpu& gpu, const OriginalTrial& trial, bool matches_cache,
                                              const std::stop_token& stop);

}  // namespace spillway
