#pragma once

#include "engine/check/footprint.hpp"

namespace spillway {

inline constexpr int baseline_format = 1;

/// What a file's kernels took when it was saved. It has no path, line or date, so it changes only when they do.
struct Baseline {
    std::string file;  // the source's name
    Arch arch;
    std::string compiler;  // "NVRTC 13.0.88"
    std::string options;   // those that change the code, as flags
    std::vector<Footprint> kernels;
    bool operator==(const Baseline&) const = default;
};

[[nodiscard]] Baseline baseline_of(const Sizing& sizing);

[[nodiscard]] std::string to_json(const Baseline& baseline);
[[nodiscard]] Result<Baseline> read_baseline(const fs::path& path);

/// Replaces nothing but a baseline of the same source and architecture. A sizing of one kernel leaves the others in.
[[nodiscard]] Result<> save_baseline(const Sizing& sizing, const fs::path& path);

}  // namespace spillway
