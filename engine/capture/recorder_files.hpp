#pragma once

#include "engine/capture/pools.hpp"
#include "engine/capture/selection.hpp"

/// What Spillway and the recorder in a program's processes tell each other, through files in one folder.
namespace spillway {

inline constexpr const char* recorder_folder_variable = "SPILLWAY_CAPTURE_FOLDER";
inline constexpr const char* recorder_settings_name = "settings";
inline constexpr const char* process_log_ending = ".log";
/// Once this exists, each process saves its log and ends.
inline constexpr const char* recorder_stop_name = "stop";

/// Three files of one stem, written in this order, have a launch tried on parts of its memory pools in another process.
inline constexpr const char* trial_start_ending = ".start";
inline constexpr const char* trial_request_ending = ".trials";
inline constexpr const char* trial_answer_ending = ".answer";

/// How the program sees the GPU.
struct PoolTrialStart {
    int device = 0;
    std::vector<std::string> variables;  // "CUDA_VISIBLE_DEVICES=1"
};

struct PoolTrialRequest {
    std::string capture;
    PoolTrials trials;
    std::uint64_t timeout_ms = 0;  // for one launch
};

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
    std::uint64_t recording_ns = 0;  // for which the program was held up
    bool has_graph_pauses = false;   // that were added to its graphs, and slow those down by an unknown time
};

}  // namespace spillway
