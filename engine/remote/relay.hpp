#pragma once

#include "engine/system/process.hpp"

namespace spillway {

/// What runs on a server: it passes the requests on standard input to a launch worker, which it kills and replaces
/// as it is told. So one login, or one Slurm job, outlives faults and time-outs. It ends, with its worker, when the
/// line closes or has been quiet for `silence`.
[[noreturn]] void relay(Seconds silence, std::vector<std::string> worker_command);

}  // namespace spillway
