#pragma once

#include "engine/project/footprint.hpp"

namespace spillway {

inline constexpr int limits_format = 1;

/// What a kernel is held to.
struct Limits {
    std::optional<int> max_registers;
    std::optional<int> max_local_bytes;
    std::optional<double> min_occupancy;

    [[nodiscard]] bool has_any() const { return max_registers || max_local_bytes || min_occupancy; }
    /// Puts those that `more` has in the place of these.
    void add(const Limits& more);
};

/// One [[limit]] of a limits file. It applies to the kernels that match all that it names.
struct LimitEntry {
    std::string kernel;
    std::string file;
    std::optional<Arch> arch;
    Limits limits;
    int line = 0;

    [[nodiscard]] bool applies_to(const Sizing& sizing, const SizedKernel& sized) const;
};

[[nodiscard]] Result<std::vector<LimitEntry>> parse_limits(std::string_view text, const fs::path& path);
[[nodiscard]] Result<std::vector<LimitEntry>> read_limits(const fs::path& path);

}  // namespace spillway
