#pragma once

#include "engine/project/project_listing.hpp"
#include "gui/session/open_files.hpp"

namespace spillway::gui {

/// How a project's kernels are listed.
struct Arrangement {
    KernelFilter filter;
    KernelOrder order = KernelOrder::spills;
    bool is_reversed = false;
    bool is_grouped = true;
};

/// The kernels that an arrangement shows. Without grouping, each is a group of its own.
struct KernelRows {
    std::shared_ptr<const Project> project;
    std::vector<KernelGroup> groups;
    std::vector<KernelSpot> spots;  // of those that the words and the architecture leave
    std::string summary;
    std::string notes;
};

/// Loads a binary, a folder or a compilation database, and lists its kernels. All of that is done in the background.
class ProjectBrowser : public QObject {
    Q_OBJECT
public:
    ProjectBrowser(OpenFiles& files, fs::path path);

    [[nodiscard]] const fs::path& path() const { return path_; }
    void load();
    void arrange(const Arrangement& arrangement);
    /// Has its SASS listed.
    void select(const ProjectKernel& kernel);
    /// Opens the selected kernel's source or PTX, with its architecture and its project's options.
    [[nodiscard]] Result<> open_in_editor();

    [[nodiscard]] const Arrangement& arrangement() const { return arrangement_; }
    /// Null until the project has loaded.
    [[nodiscard]] const std::shared_ptr<const KernelRows>& rows() const { return rows_; }
    /// What it is doing; empty once it has loaded, or failed to.
    [[nodiscard]] const std::string& progress() const { return progress_; }
    /// Why it did not load, or which files are broken.
    [[nodiscard]] const std::string& problem() const { return problem_; }
    [[nodiscard]] const ProjectKernel& selected() const { return selected_; }
    /// Null while it is being made.
    [[nodiscard]] const Result<std::shared_ptr<const Listing>>& sass() const { return sass_; }

signals:
    void state_changed();
    void rows_changed();
    void selection_changed();

private:
    void accept(const Result<std::shared_ptr<const Project>>& project);

    OpenFiles& files_;
    fs::path path_;
    std::shared_ptr<const Project> project_;
    Arrangement arrangement_;
    std::shared_ptr<const KernelRows> rows_;
    std::string progress_;
    std::string problem_;
    ProjectKernel selected_;
    Result<std::shared_ptr<const Listing>> sass_;
    JobRunner loader_;
    JobRunner arranger_;
    JobRunner lister_;
};

}  // namespace spillway::gui
