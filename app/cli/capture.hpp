#pragma once

#include "app/cli/commands.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway::cli {

/// The program's output if that was collected, how it ended, and what was captured.
void tell_what_happened(const CaptureReport& report, bool wanted_capture);

/// With --run: builds and runs the file, and gives the arguments with its capture in place of that option.
[[nodiscard]] Result<Arguments> after_running_main(Arguments arguments, const Context& context);

}  // namespace spillway::cli
