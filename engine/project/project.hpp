#pragma once

#include "engine/project/footprint.hpp"

namespace spillway {

/// Many files, or many architectures, to size at once.
struct ProjectRequest {
    std::vector<fs::path> inputs;  // sources, PTX, binaries, folders and compilation databases
    fs::path compile_commands;     // the sources' options; with no inputs, the sources too
    std::vector<Arch> archs;       // empty for all that a binary has, or that the database builds a source for
    std::string kernel;            // a pattern; empty for all
    std::optional<int> block;
    CompileOptions options;  // which go over each source's own
    std::optional<Cap> cap;  // none for each source's own
    /// The architectures for a source that nothing else gives one.
    std::function<std::vector<Arch>()> usual_archs;
    /// As for `size_kernels`.
    std::function<std::vector<Footprint>(const fs::path& file)> saved;
};

struct Project {
    fs::path root;              // the folder that all its files are in
    std::vector<Sizing> files;  // one for each file and architecture; a broken file's has not `succeeded`

    [[nodiscard]] std::size_t kernel_count() const;
    [[nodiscard]] std::size_t file_count() const;
    [[nodiscard]] std::vector<Arch> archs() const;
    [[nodiscard]] bool is_whole() const;
    /// Its path from the root.
    [[nodiscard]] std::string name_of(const Sizing& sizing) const;
};

/// Is told of each file that had to be compiled. The threads take turns to call it.
using ProjectProgress = std::function<void(std::size_t done, std::size_t total, const Sizing& latest)>;

/// Works on every core. Fails if there is no kernel at all, or if the only file cannot be read.
[[nodiscard]] Result<Project> load_project(CompilePool& pool, const ProjectRequest& request,
                                           const std::stop_token& stop = {}, const ProjectProgress& progress = {});

}  // namespace spillway
