#pragma once

#include "engine/job/job.hpp"

namespace spillway {

/// The instances of a header's kernel template that other sources make.
struct ProjectInstances {
    fs::path header;                 // empty if the template is not in one, and then nothing is looked for
    std::vector<std::string> names;  // each once
    std::size_t sources = 0;         // that include the header, and have been compiled
    std::size_t broken = 0;          // of those
    bool is_complete = false;
};

/// Compiles the sources that include the template's header, the nearest first, and publishes what it has after each
/// few. They are those of the nearest compile_commands.json, or else the .cu files in the header's folder and the two
/// above.
void find_project_instances(CompilePool& pool, const Job& job, const std::string& template_name,
                            const std::stop_token& stop, const std::function<void(const ProjectInstances&)>& publish);

/// "12 instances in 3 sources that include tile.cuh." Empty if there is no header.
[[nodiscard]] std::string describe(const ProjectInstances& found);

}  // namespace spillway
