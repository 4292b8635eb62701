#pragma once

#include "engine/project/project_diff.hpp"
#include "engine/table/table.hpp"

namespace spillway {

/// For text, where the names come last, since they can be very long.
[[nodiscard]] Table kernels_table(const Project& project, const std::vector<ProjectKernel>& kernels);

/// "24,618 kernels in 1 file, for sm_90".
[[nodiscard]] std::string describe_size(const Project& project);
/// "312 spill, and 1,020 more use local memory."
[[nodiscard]] std::string describe_spills(const std::vector<ProjectKernel>& kernels);
/// What the figures leave unsaid.
[[nodiscard]] std::vector<std::string> notes_on(const Project& project);

[[nodiscard]] Table changes_table(const ProjectDiff& diff, const Project& before, const Project& after);
/// "2 worse (1 began to spill), 1 added, 0 removed, 3 better, 120 unchanged."
[[nodiscard]] std::string describe(const ProjectDiff& diff);

/// For a table that leaves out so many kernels of libraries.
[[nodiscard]] std::string library_kernels_note(std::size_t count);

}  // namespace spillway
