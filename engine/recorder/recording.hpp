#pragma once

#include "engine/capture/pools.hpp"
#include "engine/recorder/launch_state.hpp"
#include "engine/recorder/memory_reader.hpp"

namespace spillway::recorder {

/// One launch, from just before it until its file is written. Nothing else may use the GPU meanwhile.
class Recording {
public:
    /// Asks the driver all that it has to, which cannot be done while a graph waits. The GPU must be idle. The names of
    /// its files start with `stem`.
    [[nodiscard]] static Result<Recording> prepare(const KernelLaunch& launch, CUstream stream, std::string stem);

    /// Just before the launch: reads all that the kernel can reach.
    [[nodiscard]] Result<> read_memory(ProgramMemory program, const MemoryLimits& limits,
                                       std::uint64_t trial_timeout_ms, std::vector<PoolWindow>& earlier);

    /// The kernel must have finished. Gives the file.
    [[nodiscard]] Result<std::string> write(std::uint64_t launch_index);

    [[nodiscard]] std::uint64_t memory_bytes() const { return capture_.memory_bytes(); }
    [[nodiscard]] MemoryReader& reader() const { return *reader_; }

private:
    Capture capture_;
    std::shared_ptr<const LoadedKernel> kernel_;
    CUdevice device_ = 0;
    bool is_under_mps_ = false;
    std::string stem_;
    std::unique_ptr<MemoryReader> reader_;
    ProgramMemory program_;
    ReachableMemory memory_;
};

}  // namespace spillway::recorder
