#pragma once

#include "engine/compile/options.hpp"

namespace spillway {

/// What a project's build gives one file, as far as it bears on device code.
struct ProjectOptions {
    CompileOptions options;
    std::vector<std::string> left_out;  // host, output and target flags, and any that Spillway does not pass on
};

/// Looks `source` up in a compile_commands.json. A header, which has no entry, takes that of the nearest .cu file.
/// The command is only read, never run.
[[nodiscard]] Result<ProjectOptions> read_compile_commands(const fs::path& database, const fs::path& source);

}  // namespace spillway
