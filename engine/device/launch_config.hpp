#pragma once

#include <cstdint>
#include <optional>

namespace spillway {

struct Dim3 {
    std::uint32_t x = 1;
    std::uint32_t y = 1;
    std::uint32_t z = 1;

    [[nodiscard]] double volume() const { return static_cast<double>(x) * y * z; }
    bool operator==(const Dim3&) const = default;
};

/// An access policy window, as the driver describes it.
struct AccessWindow {
    std::uint64_t address = 0;
    std::uint64_t bytes = 0;
    std::uint32_t hit_ratio_bits = 0;  // of a float
    int hit_property = 0;              // CUaccessProperty
    int miss_property = 0;
    bool operator==(const AccessWindow&) const = default;
};

struct LaunchConfig {
    Dim3 grid;
    Dim3 block;
    std::optional<Dim3> cluster;
    int shared_bytes = 0;  // dynamic
    bool cooperative = false;
    bool blocks_are_clusters = false;       // the driver takes the grid in clusters; `grid` is still in blocks
    std::optional<int> carveout;            // the preferred shared memory carveout, in percent
    std::optional<int> cache_config;        // CUfunc_cache, of the function or else of its context
    std::optional<int> cluster_scheduling;  // CUclusterSchedulingPolicy
    std::optional<Dim3> preferred_cluster;
    std::optional<AccessWindow> access_window;
    bool operator==(const LaunchConfig&) const = default;
};

}  // namespace spillway
