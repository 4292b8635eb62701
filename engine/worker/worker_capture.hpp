#pragma once

#include "engine/capture/program_run.hpp"

namespace spillway {

/// Runs a request that may come from another machine. A relative folder starts where the worker's shell did, and a
/// relative output in `captures_folder`. With no CUPTI named, it is this machine's toolkit's.
[[nodiscard]] Result<CaptureReport> capture_in_worker(CaptureRequest request);

}  // namespace spillway
