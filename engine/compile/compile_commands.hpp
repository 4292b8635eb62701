#pragma once

#include <string>
#include <vector>

#include "engine/compile/nvcc_arguments.hpp"

namespace spillway {

/// One entry of a compile_commands.json. Its command is only read, never run.
struct CompileCommand {
    fs::path file;  // its real path
    fs::path folder;
    fs::path output;  // may be empty
    std::vector<std::string> words;
};

/// The entries, those nearest to `source` in the project's folders first.
[[nodiscard]] Result<std::vector<CompileCommand>> read_commands_near(const fs::path& database, const fs::path& source);

/// Each compile_commands.json in the folder or one above it, or in the `build` of one of those, the nearest first.
[[nodiscard]] std::vector<fs::path> databases_above(const fs::path& folder);

/// How many folders two paths have in common.
[[nodiscard]] std::size_t common_depth(const fs::path& a, const fs::path& b);

/// What a project's build gives one file.
struct ProjectOptions {
    CompileOptions options;
    std::vector<std::string> notes;  // on what was left out or assumed
    std::string warning;             // if the figures may not be the build's
    std::vector<fs::path> option_files;
};

[[nodiscard]] Result<ProjectOptions> options_of(const CompileCommand& command);

/// Looks `source` up. A header, which has no entry, takes that of the nearest .cu file that includes it, or else of the
/// nearest.
[[nodiscard]] Result<ProjectOptions> read_compile_commands(const fs::path& database, const fs::path& source);

}  // namespace spillway
