#pragma once

#include "engine/project/footprint.hpp"

namespace spillway {

struct SizedKernel;
struct Sizing;

inline constexpr int limits_format = 1;

/// What a kernel is held to.
struct Limits {
    std::optional<int> max_registers;
    std::optional<int> max_local_bytes;
    std::optional<double> min_occupancy;
    std::map<SlowPath, int> max_slow_paths;

    [[nodiscard]] bool has_any() const {
        return max_registers || max_local_bytes || min_occupancy || !max_slow_paths.empty();
    }
    /// Puts those that `more` has in the place of these.
    void add(const Limits& more);
};

/// Which kernels an entry of a limits file is about: those that match all that it names.
struct Selector {
    std::string kernel;
    std::string file;
    std::optional<Arch> arch;
    int line = 0;

    /// What is not of one architecture, or has no signature, matches only if the selector names none either.
    [[nodiscard]] bool matches(const fs::path& path, const std::optional<Arch>& own_arch, const std::string& symbol,
                               const std::string& signature) const;
    /// By the file that is compiled, or by the header that the kernel is in.
    [[nodiscard]] bool matches(const Sizing& sizing, const SizedKernel& sized) const;
};

/// One [[limit]].
struct LimitEntry {
    Selector selector;
    Limits limits;
};

struct LimitsFile {
    std::vector<LimitEntry> limits;  // each goes over those before it
    std::vector<Selector> exclusions;
};

[[nodiscard]] Result<LimitsFile> parse_limits(std::string_view text, const fs::path& path);
[[nodiscard]] Result<LimitsFile> read_limits(const fs::path& path);

}  // namespace spillway
