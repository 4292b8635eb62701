#pragma once

#include <atomic>
#include <span>

#include "engine/capture/capture.hpp"
#include "engine/recorder/graph_pause.hpp"

namespace spillway::recorder {

/// Copies the program's memory on a stream of its own, which goes on while a graph waits at a pause node.
class MemoryReader {
public:
    explicit MemoryReader(CUcontext context);
    MemoryReader(const MemoryReader&) = delete;
    ~MemoryReader();

    /// Part of an allocation, or all of an array. False if it cannot be read.
    [[nodiscard]] bool read(const CapturedMemory& memory, std::uint64_t offset, std::span<char> into);

    /// Has the pause's kernel copy the graph's own memory from now on, or with `is_driver_busy` all but CUDA arrays.
    void use_pause(GraphPause& pause, std::vector<MemoryRange> graph_memory, bool is_driver_busy);

    /// Whether one copy has gone on for so long that the driver must be keeping it behind the waiting graph.
    [[nodiscard]] bool is_stuck() const;

private:
    CUcontext context_;
    GraphPause* pause_ = nullptr;
    std::vector<MemoryRange> graph_memory_;
    bool is_driver_busy_ = false;
    CUstream stream_ = nullptr;
    std::atomic<std::int64_t> copying_since_ = 0;
};

}  // namespace spillway::recorder
