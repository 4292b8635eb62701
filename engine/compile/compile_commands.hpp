#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/compile/command_compiler.hpp"
#include "engine/compile/nvcc_arguments.hpp"

namespace spillway {

/// One entry of a compile_commands.json. Its command is only read, never run.
struct CompileCommand {
    fs::path file;  // its real path
    fs::path folder;
    fs::path output;
    std::vector<std::string> words;
    CommandCompiler compiler;
};

/// A compile_commands.json.
struct Database {
    fs::path path;                         // absolute
    std::vector<CompileCommand> commands;  // by file, and then as they are listed
    std::vector<const CompileCommand*> cuda_commands;

    [[nodiscard]] std::span<const CompileCommand> commands_for(const fs::path& source) const;
    /// That of the nearest CUDA file that names the header; null if none does.
    [[nodiscard]] const CompileCommand* command_for_header(const fs::path& header) const;
    /// The CUDA entries, those nearest to `source` in the project's folders first.
    [[nodiscard]] std::vector<const CompileCommand*> cuda_commands_near(const fs::path& source) const;
};

[[nodiscard]] bool is_ninja_file(const fs::path& path);

/// Of a compile_commands.json or a build.ninja. The file is parsed again only when it has changed.
[[nodiscard]] Result<std::shared_ptr<const Database>> read_database(const fs::path& path);

/// Each compile_commands.json in the folder or one above it, or in the `build` of one of those, the nearest first.
[[nodiscard]] std::vector<fs::path> databases_above(const fs::path& folder);

/// What the user writes in place of a database, so that none is looked for.
inline constexpr std::string_view no_database = "none";

/// The nearest of those that builds the source, or a file that includes it; empty if none does.
[[nodiscard]] Result<fs::path> find_database(const fs::path& source);

/// How many folders two paths have in common.
[[nodiscard]] std::size_t common_depth(const fs::path& a, const fs::path& b);

/// What a project's build gives one file.
struct ProjectOptions {
    CompileOptions options;
    std::vector<std::string> notes;  // on what was left out or assumed
    std::string difference;          // why these options do not give the project's code; empty if they do
    std::vector<fs::path> option_files;
    TargetChoice target = TargetChoice::named;
    bool is_link_optimized = false;  // its code is made only when it is linked

    /// Empty if there is no difference.
    [[nodiscard]] std::string warning() const;
};

[[nodiscard]] Result<ProjectOptions> options_of(const CompileCommand& command, const fs::path& database);

/// Looks `source` up. A header, which has no entry, takes that of the nearest CUDA file that includes it, or else of
/// the nearest.
[[nodiscard]] Result<ProjectOptions> read_compile_commands(const fs::path& database, const fs::path& source);

}  // namespace spillway
