#pragma once

#include "engine/capture/program_run.hpp"
#include "engine/optimize/optimization.hpp"

/// Judges a run of the patched program by a run of the original.
namespace spillway {

/// Two runs of one program differ by less than this.
inline constexpr double least_program_speedup = 1.02;

/// Whether the run that captured the kernel also tells its usual time. A recorded launch finds the caches cold.
[[nodiscard]] bool has_undisturbed_time(const CaptureReport& report, const std::string& kernel);

/// Empty unless it ended otherwise, or printed more words such as "fail" and "mismatch".
[[nodiscard]] std::string difference_between(const CaptureReport& before, const CaptureReport& after);

/// Gives the kernel its times in the program, and withdraws its edits unless their gain shows there.
void confirm(KernelOptimization& kernel, const CaptureReport& before, const CaptureReport& after);

}  // namespace spillway
