#pragma once

#include <stop_token>

#include "engine/compile/compile_commands.hpp"

namespace spillway {

inline constexpr std::size_t max_project_files = 100'000;

struct ProjectFile {
    fs::path path;  // absolute
    bool is_binary = false;
    bool is_named = false;  // by the user, and not found in a folder
    fs::path compile_commands;
    Result<ProjectOptions> built;  // from that
};

/// The sources, PTX files and binaries that the inputs name or hold. With no inputs, the CUDA files of the database.
[[nodiscard]] Result<std::vector<ProjectFile>> find_project_files(const std::vector<fs::path>& inputs,
                                                                  const fs::path& compile_commands,
                                                                  const std::stop_token& stop);

}  // namespace spillway
