#pragma once

#include "engine/check/limits.hpp"
#include "engine/project/project.hpp"

namespace spillway {

/// What an [[exclude]] took out of a check.
struct Excluded {
    fs::path file;
    std::optional<Arch> arch;
    std::string kernel;  // empty for the whole file
    int entry_line = 0;
};

/// Takes the kernels, broken files and unjudged code that the entries match out of the project.
[[nodiscard]] std::vector<Excluded> apply_exclusions(Project& project, const std::vector<Selector>& entries);

}  // namespace spillway
