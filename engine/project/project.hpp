#pragma once

#include "engine/project/footprint.hpp"

namespace spillway {

/// Many files, or many architectures, to size at once.
struct ProjectRequest {
    std::vector<fs::path> inputs;  // sources, PTX, binaries, folders and compilation databases
    fs::path compile_commands;     // the sources' options; with no inputs, the sources too. See project_files.hpp
    std::vector<Arch> archs;       // empty for all that a binary has, or that the database builds a source for
    std::string kernel;            // a pattern; empty for all
    std::optional<int> block;
    CompileOptions options;  // which go over each source's own
    std::optional<Cap> cap;  // none for each source's own
    /// The architectures for a source that nothing else gives one.
    std::function<std::vector<Arch>()> usual_archs;
    /// As for `size_kernels`.
    std::function<std::vector<Footprint>(const fs::path& file)> saved;
    /// Takes a source's job to the one that the user chose: another experiment, a variant or a capture.
    std::function<Result<Job>(Job job)> adapt;
    fs::path experiment;  // in place of each source's own
    /// Only the project's real figures will do. So nothing is compiled in another way than it is there, and an
    /// experiment file's [compile] table does not count.
    bool needs_own_build = false;
    bool names_toolkit = false;  // the user chose the pool's
    /// It is compared with a git revision, which has only sources. So nothing that was built is read.
    bool reads_only_sources = false;
    std::string revision;  // that `adapt` reads the sources from, if any
    /// Whether the user has excluded a whole file, which then need not be read.
    std::function<bool(const fs::path& file)> is_excluded;
};

struct Project {
    fs::path root;              // the folder that all its files are in
    std::vector<Sizing> files;  // one for each file and architecture; a broken file's has not `succeeded`
    std::vector<Arch> asked_archs;
    bool is_whole_database = false;
    std::vector<std::string> headers;  // that its figures depend on, as far as that is known

    /// Each once, and broken files too.
    [[nodiscard]] std::vector<NotJudged> not_judged() const;
    [[nodiscard]] std::size_t kernel_count() const;
    [[nodiscard]] std::size_t file_count() const;
    [[nodiscard]] std::vector<Arch> archs() const;
    [[nodiscard]] bool is_whole() const;
    /// Its path from the root.
    [[nodiscard]] std::string name_of(const Sizing& sizing) const;
};

/// Is told of each file that had to be compiled. The threads take turns to call it.
using ProjectProgress = std::function<void(std::size_t done, std::size_t total, const Sizing& latest)>;

/// Works on every core. Fails if there is nothing to judge at all, or if the only file cannot be read.
[[nodiscard]] Result<Project> load_project(CompilePool& pool, const ProjectRequest& request,
                                           const std::stop_token& stop = {}, const ProjectProgress& progress = {});

}  // namespace spillway
