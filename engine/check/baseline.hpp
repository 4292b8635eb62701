#pragma once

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

/// What a baseline file holds.
struct Baselines {
    std::vector<Baseline> files;
    bool is_of_project = false;  // otherwise it has one
    fs::path folder;

    /// What it calls that file.
    [[nodiscard]] std::string name_of(const fs::path& file) const;
};

[[nodiscard]] Result<Baselines> read_baselines(const fs::path& path);

/// Replaces nothing but a baseline of the same source and architecture. A sizing of one kernel leaves the others in.
[[nodiscard]] Result<> save_baseline(const Sizing& sizing, const fs::path& path);
/// Replaces nothing but a project's baseline. What that has of other files and architectures stays, while the files
/// exist.
[[nodiscard]] Result<> save_baseline(const Project& project, const fs::path& path);

}  // namespace spillway
