#pragma once

#include "engine/capture/stored_captures.hpp"
#include "engine/sweep/headroom.hpp"
#include "engine/table/columns.hpp"

/// What is said of a program's kernels and their captures.
namespace spillway {

/// The launch configuration is that of each one's longest launch.
[[nodiscard]] Table kernels_table(const ProgramSurvey& survey);
/// The recorded kernels, and how much each could save.
[[nodiscard]] Table headroom_table(const ProgramSurvey& survey);
/// The same rows as `kernels_table`, with few columns; each row's `about` has the rest.
[[nodiscard]] Table brief_kernels_table(const ProgramSurvey& survey);

/// What `capture --json` prints.
[[nodiscard]] Json capture_report_json(const ProgramSurvey& survey);

/// How the program ended if it failed, why nothing was captured, and what the figures lack.
[[nodiscard]] std::vector<std::string> remarks_on(const CaptureReport& report);
/// Why a recorded kernel's headroom is not known, for each that has a source.
[[nodiscard]] std::vector<std::string> headroom_remarks(const ProgramSurvey& survey);
/// Empty unless the GPU ran no kernel for most of the program's time.
[[nodiscard]] std::string idle_remark(const CaptureReport& report);

/// What was captured and where it is, and that it holds the program's data.
[[nodiscard]] std::string describe_capture(const RecordedKernel& kernel);

[[nodiscard]] Table stored_captures_table(const std::vector<StoredCapture>& stored, const fs::path& folder);

}  // namespace spillway
