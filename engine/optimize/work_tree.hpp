#pragma once

#include "engine/optimize/optimization.hpp"
#include "engine/system/process.hpp"

namespace spillway {

/// `folder` is a real path.
[[nodiscard]] bool is_inside(const fs::path& file, const fs::path& folder);

/// Why a copy of the folder could not be built and run; empty if it can.
[[nodiscard]] std::string why_not_copied(const fs::path& folder, std::string_view build_command,
                                         const std::string& program);

enum class BuildPlace { copy, in_place };

/// Where a project is built and run, with and without a patch. Files that it has patched get their bytes back when it
/// goes, and also if this process is killed.
class WorkTree {
public:
    [[nodiscard]] static Result<std::unique_ptr<WorkTree>> create(const fs::path& project, BuildPlace place);
    WorkTree(fs::path project, fs::path folder, TempFolder temporary)
        : project_(std::move(project)), folder_(std::move(folder)), temporary_(std::move(temporary)) {}
    WorkTree(const WorkTree&) = delete;
    WorkTree& operator=(const WorkTree&) = delete;
    ~WorkTree();

    [[nodiscard]] const fs::path& folder() const { return folder_; }
    [[nodiscard]] bool holds(const fs::path& file) const;

    /// Runs the command in a shell.
    [[nodiscard]] Result<> build(const std::string& command, const std::stop_token& stop);

    /// A compile_commands.json of the nvcc commands that the builds ran. Empty if none was seen.
    [[nodiscard]] Result<fs::path> write_database() const;

    /// Undoes the last patch first. `sources` are marked as changed too, for a build that does not know their headers.
    [[nodiscard]] Result<> patch(std::vector<FileChange> files, std::vector<fs::path> sources);
    [[nodiscard]] Result<> restore();

private:
    fs::path project_;
    fs::path folder_;
    TempFolder temporary_;
    std::vector<FileChange> patched_;
    std::vector<fs::path> sources_;
    std::optional<Process> restorer_;
};

}  // namespace spillway
