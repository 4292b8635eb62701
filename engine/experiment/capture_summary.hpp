#pragma once

#include "engine/capture/capture.hpp"

namespace spillway {

/// What results say of the capture that they were measured on.
struct CaptureSummary {
    std::string file;
    std::uint64_t id = 0;
    std::string program;
    std::string kernel;
    std::uint64_t launch_index = 0;
    LaunchConfig config;
    int registers = 0;
    std::optional<double> time_in_program_ms;
    // Not in a results file:
    std::string symbol;
    double most_threads = 0;  // in a block, of any launch of the kernel in the program
};

[[nodiscard]] inline CaptureSummary summary_of(const Capture& capture, std::string file) {
    double most_threads = capture.config.block.volume();
    for (const LaunchGroup& group : capture.in_program.value_or(KernelInProgram{}).summary.groups)
        most_threads = std::max(most_threads, group.has_any_shape() ? 1024 : group.block.volume());
    return {std::move(file),
            capture.id,
            capture.origin.program,
            capture.kernel(),
            capture.origin.launch_index,
            capture.config,
            capture.registers,
            capture.origin.usual_ns().transform([](std::uint64_t ns) { return static_cast<double>(ns) / 1e6; }),
            capture.symbol,
            most_threads};
}

}  // namespace spillway
