#pragma once

#include <stop_token>

#include "engine/compile/compile_commands.hpp"
#include "engine/project/not_judged.hpp"

namespace spillway {

inline constexpr std::size_t max_project_files = 100'000;

/// A file to size. A source that its project builds in several ways is one of these for each.
struct ProjectFile {
    fs::path path;  // absolute
    bool is_binary = false;
    bool is_named = false;  // by the user, and not found in a folder
    std::shared_ptr<const Database> database;
    const CompileCommand* command = nullptr;  // its entry there; a header has none
    Result<ProjectOptions> built;             // from the database

    [[nodiscard]] fs::path compile_commands() const { return database ? database->path : fs::path(); }
};

/// Everything that the inputs name or hold and that may have a kernel is in one of the two.
struct ProjectFiles {
    std::vector<ProjectFile> files;
    std::vector<NotJudged> not_judged;
};

/// Whether it is named as a header or a C++ source is.
[[nodiscard]] bool is_cpp_text(const fs::path& path);

/// With no inputs, the CUDA entries of `compile_commands`. If that is empty, each source takes the database of its own
/// project, if it has one.
[[nodiscard]] Result<ProjectFiles> find_project_files(const std::vector<fs::path>& inputs,
                                                      const fs::path& compile_commands, const std::stop_token& stop);

}  // namespace spillway
