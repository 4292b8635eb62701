#pragma once

#include <map>
#include <stop_token>

#include "engine/compile/toolchain.hpp"
#include "engine/launch/spec.hpp"

/// Hardware counters, read by running a launch worker of its own under Nsight Compute. Where that is not installed
/// or may not read them, the error is `ErrorKind::missing`.
namespace spillway {

[[nodiscard]] Result<fs::path> find_ncu(const Toolchain& toolchain);

/// Launches of one workload, each of which is known to run soundly.
struct NsightJob {
    fs::path ncu;
    std::vector<std::string> worker_command;
    Preparation preparation;
    std::vector<Launch> launches;
    CacheMode cache = CacheMode::flushed;
};

struct HardwareCounts {
    std::optional<double> achieved_occupancy;  // from 0 to 1
    std::optional<double> dram_read_bytes;
    std::optional<double> dram_write_bytes;
    bool operator==(const HardwareCounts&) const = default;
};

/// Names the metrics that Nsight Compute gave no value for; empty if it gave all.
[[nodiscard]] std::string missing_metrics(const HardwareCounts& counts);

/// One for each launch, in order.
[[nodiscard]] Result<std::vector<HardwareCounts>> read_hardware_counts(const NsightJob& job,
                                                                       const std::stop_token& stop = {});

/// By Nsight Compute's names and in base units. One that the GPU lacks is left out.
using Metrics = std::map<std::string, double>;
[[nodiscard]] Result<std::vector<Metrics>> read_metrics(const NsightJob& job, const std::vector<std::string>& names,
                                                        const std::stop_token& stop = {});

}  // namespace spillway
