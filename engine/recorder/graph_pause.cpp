#include "engine/recorder/graph_pause.hpp"

#include <array>
#include <cstring>
#include <future>

#include "engine/recorder/launch_call.hpp"
#include "engine/system/process.hpp"

namespace spillway::recorder {
namespace {

constexpr unsigned pause_threads = 512;

/// The first thread waits for a request or for its release. Then all of them copy, 16 bytes at a time.
constexpr const char* pause_ptx = R"ptx(
.version 6.3
.target sm_50
.address_size 64
.visible .entry spillway_pause(.param .u64 mailbox, .param .u64 staging) {
    .reg .pred p, first;
    .reg .b32 thread, request, w<4>;
    .reg .b64 box, to, from, bytes, at, address;
    .shared .b32 told;
    ld.param.u64 box, [mailbox];
    ld.param.u64 to, [staging];
    mov.u32 thread, %tid.x;
    setp.eq.u32 first, thread, 0;
NEXT:
    @!first bra MEET;
POLL:
    ld.volatile.u32 request, [box];
    setp.eq.u32 p, request, 0;
    @p bra TELL;
    st.volatile.u32 [box+4], 1;
    ld.volatile.u32 request, [box+8];
    setp.eq.u32 p, request, 0;
    @p bra POLL;
TELL:
    st.shared.u32 [told], request;
MEET:
    barrier.sync 0;
    ld.shared.u32 request, [told];
    setp.eq.u32 p, request, 0;
    @p ret;
    membar.sys;
    ld.volatile.u64 from, [box+16];
    ld.volatile.u64 bytes, [box+24];
    mul.wide.u32 at, thread, 16;
COPY:
    setp.ge.u64 p, at, bytes;
    @p bra COPIED;
    add.u64 address, from, at;
    ld.volatile.v4.u32 {w0, w1, w2, w3}, [address];
    add.u64 address, to, at;
    st.v4.u32 [address], {w0, w1, w2, w3};
    add.u64 at, at, 8192;
    bra COPY;
COPIED:
    membar.sys;
    barrier.sync 0;
    @first st.volatile.u32 [box+8], 0;
    bra NEXT;
}
)ptx";

template <class T>
std::span<T> pinned(std::size_t count) {
    void* memory = nullptr;
    if (api().cuMemHostAlloc(&memory, count * sizeof(T), CU_MEMHOSTALLOC_DEVICEMAP) != CUDA_SUCCESS) return {};
    std::memset(memory, 0, count * sizeof(T));
    return {static_cast<T*>(memory), count};
}

}  // namespace

CUgraphNode GraphPause::add_to(CUgraph graph) {
    char* staging = staging_.data();
    std::array arguments{static_cast<void*>(&mailbox_), static_cast<void*>(&staging)};
    const CUDA_KERNEL_NODE_PARAMS parameters{kernel_, 1, 1, 1, pause_threads, 1, 1, 0, arguments.data()};
    CUgraphNode node = nullptr;
    return api().cuGraphAddKernelNode(&node, graph, nullptr, 0, &parameters) == CUDA_SUCCESS ? node : nullptr;
}

void GraphPause::arm(std::function<void()> work, std::function<bool()> is_stuck) {
    state_ = State::armed;
    mailbox_->is_reached = 0;
    mailbox_->has_request = 0;
    mailbox_->is_armed = 1;
    server_ = std::jthread([this, work = std::move(work), is_stuck = std::move(is_stuck)](const std::stop_token& stop) {
        while (mailbox_->is_reached == 0 && !stop.stop_requested())
            std::this_thread::sleep_for(std::chrono::microseconds(200));
        std::future<void> working;
        if (mailbox_->is_reached != 0) {
            state_ = State::working;
            working = std::async(std::launch::async, [&] {
                is_in_recorder = true;
                work();
            });
            while (working.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready && !is_stuck()) {
            }
            state_ = working.wait_for(Seconds(0)) == std::future_status::ready ? State::done : State::cut_short;
        }
        mailbox_->is_armed = 0;
    });
}

bool GraphPause::copy(std::uint64_t address, std::span<char> into) {
    while (!into.empty()) {
        const std::size_t skipped = address % 16;
        const std::size_t bytes = std::min(into.size(), staging_.size() - skipped);
        mailbox_->source = address - skipped;
        mailbox_->bytes = skipped + bytes;
        mailbox_->has_request = 1;
        for (const auto deadline = deadline_in(Seconds(10)); mailbox_->has_request != 0; std::this_thread::yield())
            if (mailbox_->is_armed == 0 || Clock::now() > deadline) return false;
        std::memcpy(into.data(), staging_.data() + skipped, bytes);
        address += bytes;
        into = into.subspan(bytes);
    }
    return true;
}

NodePauses* GraphPauses::make(CUcontext context) {
    const CurrentContext current(context);
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;  // or allocating would spoil a graph that is being built
    api().cuThreadExchangeStreamCaptureMode(&mode);
    auto& [kernel, staging, unused] = contexts_[context];
    if (CUmodule module = nullptr; kernel == nullptr && api().cuModuleLoadData(&module, pause_ptx) == CUDA_SUCCESS)
        api().cuModuleGetFunction(&kernel, module, pause_kernel_name);
    if (staging.empty()) staging = pinned<char>(std::size_t{4} << 20U);
    if (unused.empty()) unused = pinned<GraphPause::Mailbox>(2048);
    api().cuThreadExchangeStreamCaptureMode(&mode);
    if (kernel == nullptr || staging.empty() || unused.empty()) return nullptr;
    return &pauses_.emplace_back(kernel, std::exchange(unused, unused.subspan(2)).data(), staging);
}

}  // namespace spillway::recorder
