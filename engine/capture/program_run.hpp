#pragma once

#include "engine/capture/capture.hpp"
#include "engine/capture/selection.hpp"
#include "engine/system/user_program.hpp"

namespace spillway {

inline constexpr const char* recorder_library_name = "libspillway-capture.so";

/// A program to run with the recorder in it.
struct CaptureRequest {
    std::vector<std::string> command;
    std::string executable;              // the bytes of a program that is run in place of the command's first word
    fs::path folder;                     // where it runs; empty for ours
    std::optional<Selection> selection;  // none only lists the kernels
    fs::path output;
    std::uint64_t max_bytes = default_capture_limit;
    fs::path cupti;  // empty to leave it to the loader
    bool is_output_a_folder = false;
    std::optional<double> stop_after_seconds;
};

struct KeptCapture {
    fs::path path;
    Capture capture;
};

/// One of the kernels that were asked for.
struct RecordedKernel {
    std::string symbol;
    std::vector<KeptCapture> launches;  // the first names the others as its siblings
    std::string problem;                // why there is none
};

struct CaptureReport {
    ProgramEnd end;
    std::vector<KernelUse> kernels;  // with the most GPU time first
    bool is_complete = true;         // false if a process ended before it could report its last launches
    std::vector<RecordedKernel> recorded;
    std::string problem;       // why a kernel has no capture or, where none was asked for, why there is no kernel
    std::string printed;       // the end of the program's output, if that was collected
    bool was_stopped = false;  // at the time that was asked for
    std::optional<std::uint64_t> program_ns;  // without recording; none if that has slowed it by an unknown time

    /// That of the first kernel that has one; null if none has.
    [[nodiscard]] const KeptCapture* first_capture() const;
    [[nodiscard]] std::uint64_t all_kernels_ns() const;
};

/// Runs the program once. An error means that it did not run.
[[nodiscard]] Result<CaptureReport> capture_program(const CaptureRequest& request, Streams streams,
                                                    const std::stop_token& stop = {});

/// Where captures go that the user gives no place: spillway/captures in the user's data folder.
[[nodiscard]] Result<fs::path> captures_folder();

/// Writes a small file that describes a capture on a remote machine, and stands for it here.
[[nodiscard]] Result<> write_remote_description(const fs::path& path, const Capture& description);

/// Makes the folder for a request's captures, which only the user can read.
[[nodiscard]] Result<> make_capture_folder(const fs::path& folder);

}  // namespace spillway
