#pragma once

#include "engine/capture/reachable.hpp"
#include "engine/recorder/launch_state.hpp"

namespace spillway::recorder {

/// One launch, from just before it until its file is written. Nothing else may use the GPU meanwhile.
class Recording {
public:
    /// Reads all that the kernel can reach. The GPU must be idle, and the stream's context the current one.
    [[nodiscard]] static Result<Recording> start(const LaunchCall& call, const LoadedKernel& kernel,
                                                 ProgramMemory program, std::uint64_t max_bytes);

    /// The kernel must have finished.
    [[nodiscard]] Result<> write(const fs::path& path, std::uint64_t launch_index,
                                 std::optional<std::uint64_t> time_ns);

private:
    Capture capture_;
    std::shared_ptr<const std::string> cubin_;
    ProgramMemory program_;
    ReachableMemory memory_;
};

}  // namespace spillway::recorder
