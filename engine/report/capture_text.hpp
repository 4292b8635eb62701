#pragma once

#include "engine/capture/program_run.hpp"
#include "engine/results/json.hpp"
#include "engine/results/results.hpp"
#include "engine/table/table.hpp"

namespace spillway {

/// A program's kernels. The launch configuration is that of each one's longest launch.
[[nodiscard]] Table kernels_table(const std::vector<KernelUse>& kernels);

/// What `capture --json` prints.
[[nodiscard]] Json capture_report_json(const CaptureReport& report);

/// How the program ended if it failed, why nothing was captured, and what the figures lack.
[[nodiscard]] std::vector<std::string> remarks_on(const CaptureReport& report);

/// What was captured and where it is, and that it holds the program's data.
[[nodiscard]] std::string describe_capture(const CaptureReport& report);

/// The captured cubin's time, beside its time in the program.
[[nodiscard]] std::string describe(const ReplayedCapture& replayed);

/// The same, and how the source as written compares. Empty without a capture.
[[nodiscard]] std::string against_the_capture(const Results& results);

}  // namespace spillway
