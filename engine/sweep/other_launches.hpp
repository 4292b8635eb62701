#pragma once

#include "engine/sweep/sweep.hpp"

namespace spillway {

/// One of the recorded launches of a kernel.
struct LaunchCapture {
    fs::path path;
    Capture capture;
    std::uint64_t represented_ns = 0;
};

/// The capture, and then those of its kernel's other launches. `remarks` gets a sentence for each that is missing.
[[nodiscard]] Result<std::vector<LaunchCapture>> read_launch_captures(const fs::path& path,
                                                                      std::vector<std::string>& remarks);

/// `times` and `original` have an entry for each launch. The result is on the scale of the first of `original`.
[[nodiscard]] Times weighted_times(std::span<const Times> times, std::span<const Times> original,
                                   std::span<const double> shares);

using SweepRunner = std::function<Result<Results>(const SweepRequest&)>;

/// Where the capture's kernel has other recorded launches, checks and times the fastest points on those too, and gives
/// the points their weighted times.
void add_other_launches(Results& results, const SweepRequest& request, const SweepRunner& sweep);

}  // namespace spillway
