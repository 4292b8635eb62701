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

struct LaunchConfig {
    Dim3 grid;
    Dim3 block;
    std::optional<Dim3> cluster;
    int shared_bytes = 0;  // dynamic
    bool cooperative = false;
    bool blocks_are_clusters = false;  // the driver takes the grid in clusters; `grid` is still in blocks
    std::optional<int> carveout;       // the preferred shared memory carveout, in percent
    bool operator==(const LaunchConfig&) const = default;
};

}  // namespace spillway
