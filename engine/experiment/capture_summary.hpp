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
    std::string symbol;  // not in a results file
};

[[nodiscard]] inline CaptureSummary summary_of(const Capture& capture, std::string file) {
    return {std::move(file),
            capture.id,
            capture.origin.program,
            capture.kernel(),
            capture.origin.launch_index,
            capture.config,
            capture.registers,
            capture.origin.usual_ns().transform([](std::uint64_t ns) { return static_cast<double>(ns) / 1e6; }),
            capture.symbol};
}

}  // namespace spillway
