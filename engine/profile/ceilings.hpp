#pragma once

#include <optional>
#include <stop_token>

#include "engine/device/gpu.hpp"
#include "engine/system/cache.hpp"
#include "engine/system/files.hpp"

namespace spillway {

class CompilePool;
class Launcher;

/// The roofs of a roofline chart, as short kernels reached them on one GPU.
struct Ceilings {
    double single_gflops = 0;
    double double_gflops = 0;
    std::optional<double> half_gflops;  // in packed pairs; none before capability 5.3
    double memory_gb_per_s = 0;
    std::optional<double> tensor_half_gflops;  // dense; none before capability 8.0
    std::optional<double> tensor_tf32_gflops;
    bool operator==(const Ceilings&) const = default;
};

/// None if this GPU and driver have not been measured, or their file is damaged.
[[nodiscard]] std::optional<Ceilings> cached_ceilings(const Gpu& gpu, const fs::path& folder = cache_folder());

/// Takes about a second, and replaces what the launcher was prepared with. The result is cached if it can be.
[[nodiscard]] Result<Ceilings> measure_ceilings(CompilePool& pool, Launcher& launcher, const Gpu& gpu,
                                                const std::stop_token& stop = {},
                                                const fs::path& folder = cache_folder());

/// The cached ones, or else measures them.
[[nodiscard]] Result<Ceilings> ceilings_of(CompilePool& pool, Launcher& launcher, const Gpu& gpu,
                                           const std::stop_token& stop = {});

}  // namespace spillway
