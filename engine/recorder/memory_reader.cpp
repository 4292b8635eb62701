#include "engine/recorder/memory_reader.hpp"

#include <bit>
#include <cstring>

#include "engine/device/array_copy.hpp"
#include "engine/recorder/launch_call.hpp"
#include "engine/system/process.hpp"

namespace spillway::recorder {

MemoryReader::MemoryReader(CUcontext context) : context_(context) {
    const CurrentContext current(context);
    api().cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING);
}

MemoryReader::~MemoryReader() {
    if (stream_ != nullptr) api().cuStreamDestroy(stream_);
}

void MemoryReader::use_pause(GraphPause& pause, std::vector<MemoryRange> graph_memory, bool is_driver_busy) {
    pause_ = &pause;
    graph_memory_ = std::move(graph_memory);
    is_driver_busy_ = is_driver_busy;
}

bool MemoryReader::read(const CapturedMemory& memory, std::uint64_t offset, std::span<char> into) {
    const bool is_of_graph =
        std::ranges::any_of(graph_memory_, [&](const MemoryRange& each) { return each.holds(memory.address); });
    if (memory.kind != MemoryKind::array && (is_driver_busy_ || is_of_graph))
        return pause_->copy(memory.address + offset, into);
    const CurrentContext current(context_);
    const auto watched = [&](const auto& start_copy) {
        copying_since_ = Clock::now().time_since_epoch().count();
        const bool is_copied = start_copy() == CUDA_SUCCESS && api().cuStreamSynchronize(stream_) == CUDA_SUCCESS;
        copying_since_ = 0;
        return is_copied;
    };
    if (memory.kind == MemoryKind::array) {
        const CUDA_MEMCPY3D copy =
            array_copy(ArrayCopy::out_of_array, std::bit_cast<CUarray>(memory.address), memory.shape,
                       std::bit_cast<std::uint64_t>(into.data()), CU_MEMORYTYPE_HOST);
        return watched([&] { return api().cuMemcpy3DAsync(&copy, stream_); });
    }
    if (memory.kind == MemoryKind::host) {
        void* pinned = nullptr;  // the driver knows whether it went with its context
        if (api().cuPointerGetAttribute(static_cast<void*>(&pinned), CU_POINTER_ATTRIBUTE_HOST_POINTER,
                                        memory.address + offset) != CUDA_SUCCESS)
            return false;
        std::memcpy(into.data(), pinned, into.size());
        return true;
    }
    constexpr std::size_t piece = std::size_t{256} << 20U;
    for (std::size_t at = 0; at < into.size(); at += piece)
        if (!watched([&] {
                return api().cuMemcpyDtoHAsync(into.data() + at, memory.address + offset + at,
                                               std::min(piece, into.size() - at), stream_);
            }))
            return false;
    return true;
}

bool MemoryReader::is_stuck() const {
    const std::int64_t since = copying_since_;
    return since != 0 && Clock::now() - Clock::time_point(Clock::duration(since)) > std::chrono::seconds(5);
}

}  // namespace spillway::recorder
