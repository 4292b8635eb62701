#pragma once

#include "engine/capture/selection.hpp"

/// What Spillway and the recorder in a program's processes tell each other, through files in one folder.
namespace spillway {

inline constexpr const char* recorder_folder_variable = "SPILLWAY_CAPTURE_FOLDER";
inline constexpr const char* recorder_settings_name = "settings";
inline constexpr const char* process_log_ending = ".log";

struct RecorderSettings {
    std::optional<Selection> selection;  // none only lists the kernels
    std::uint64_t max_bytes = 0;
    std::string cupti;
};

/// Rewritten as the process runs, so that a crash loses little.
struct ProcessLog {
    std::vector<KernelUse> kernels;
    std::vector<CaptureAttempt> attempts;
    std::string problem;  // why it records nothing
    bool has_ended = false;
};

}  // namespace spillway
