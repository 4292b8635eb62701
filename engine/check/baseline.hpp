#pragma once

#include <set>

#include "engine/project/project.hpp"

namespace spillway {

inline constexpr int baseline_format = 1;

/// What a file's kernels took when it was saved. It has no path, line or date, so it changes only when they do.
struct Baseline {
    std::string file;  // the source's name; in a project's baseline, its path from the baseline's folder
    Arch arch;
    std::string compiler;  // "NVRTC 13.0.88"; empty for a binary
    std::string options;   // those that change the code, as flags
    std::vector<Footprint> kernels;
    bool operator==(const Baseline&) const = default;
};

[[nodiscard]] Baseline baseline_of(const Sizing& sizing);
[[nodiscard]] std::string options_in_baseline(const Sizing& sizing);

/// What a baseline file holds.
struct Baselines {
    std::vector<Baseline> files;
    bool is_of_project = false;  // otherwise it has one
    fs::path folder;

    /// What it calls that file.
    [[nodiscard]] std::string name_of(const fs::path& file) const;
};

/// The entries of a baseline that a project has the last word on.
class BaselineScope {
public:
    BaselineScope(const Project& project, const Baselines& baselines);

    /// Whether the project would have that file for that architecture, if it still built it.
    [[nodiscard]] bool holds(const Baseline& entry) const;

private:
    const Project& project_;
    std::set<std::string> with_own_archs_;  // binaries, and sources that a database builds
    std::set<std::string> unsized_;
};

[[nodiscard]] Result<Baselines> read_baselines(const fs::path& path);

/// Replaces nothing but a baseline of the same source and architecture. A sizing of one kernel leaves the others in.
[[nodiscard]] Result<> save_baseline(const Sizing& sizing, const fs::path& path);
/// Replaces nothing but a project's baseline. What that has of other files and architectures stays, while the files
/// exist and the project does not show that they are no longer built. Saves of one file take turns.
[[nodiscard]] Result<> save_baseline(const Project& project, const fs::path& path);

}  // namespace spillway
