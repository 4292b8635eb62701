#pragma once

#include "engine/project/project.hpp"
#include "engine/project/project_files.hpp"

namespace spillway {

/// Gives each file its sizings: from a compile, from the project's own built code, or one that says why it has none.
[[nodiscard]] Result<Project> size_files(CompilePool& pool, const ProjectRequest& request,
                                         const std::vector<ProjectFile>& files, const std::stop_token& stop,
                                         const ProjectProgress& progress);

}  // namespace spillway
