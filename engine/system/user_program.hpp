#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "engine/system/files.hpp"

namespace spillway {

enum class Streams {
    inherited,         // and the signals that are sent to us are passed on
    output_to_errors,  // the same, but our standard output stays our own
    collected,         // it reads nothing
};

/// One of the user's programs, which is to run as it would from a shell. No shell reads the arguments.
struct UserProgram {
    std::vector<std::string> arguments;
    fs::path folder;  // empty for ours
    std::vector<std::pair<std::string, std::string>> variables;
    Streams streams = Streams::inherited;
};

struct ProgramEnd {
    int status = 0;
    int signal = 0;  // that ended it; then `status` is 128 more than this, as in a shell
};

/// "The program was ended by signal 11 (Segmentation fault)."; empty if it succeeded.
[[nodiscard]] std::string describe(const ProgramEnd& end);

struct FinishedProgram {
    ProgramEnd end;
    std::string output;  // its last lines, if it was collected
};

/// Waits for as long as it takes. A stop request sends it SIGTERM, and SIGKILL five seconds later.
[[nodiscard]] Result<FinishedProgram> run_user_program(const UserProgram& program, const std::stop_token& stop = {});

}  // namespace spillway
