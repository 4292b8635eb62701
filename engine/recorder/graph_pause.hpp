#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <span>
#include <thread>

#include "engine/recorder/libraries.hpp"

namespace spillway::recorder {

inline constexpr const char* pause_kernel_name = "spillway_pause";

/// A kernel node of ours in the program's graph. Unless it is armed it ends at once; otherwise it holds the graph while
/// a thread of the host does some work. A host node would not do: the driver copies nothing that a running graph has
/// allocated, and nothing at all while it runs a graph that copies to pageable memory. This kernel can copy both.
class GraphPause {
public:
    /// In pinned memory. The kernel's PTX has the same layout.
    struct Mailbox {
        std::atomic<std::uint32_t> is_armed;
        std::atomic<std::uint32_t> is_reached;
        std::atomic<std::uint32_t> has_request;
        std::uint64_t source;
        std::uint64_t bytes;
    };

    GraphPause(CUfunction kernel, Mailbox* mailbox, std::span<char> staging)
        : kernel_(kernel), mailbox_(mailbox), staging_(staging) {}

    /// Null if that fails.
    [[nodiscard]] CUgraphNode add_to(CUgraph graph);

    /// For the next launch of the graph only. The graph goes on without the work once `is_stuck`.
    void arm(std::function<void()> work, std::function<bool()> is_stuck);
    /// Waits for work that has begun.
    void disarm() { server_ = {}; }

    /// For the work. An address that the GPU cannot read ends the program.
    [[nodiscard]] bool copy(std::uint64_t address, std::span<char> into);

    enum class State { armed, working, done, cut_short };
    [[nodiscard]] State state() const { return state_; }

private:
    CUfunction kernel_;
    Mailbox* mailbox_;
    std::span<char> staging_;
    std::atomic<State> state_ = State::armed;
    std::jthread server_;
};

/// The two around one kernel node.
struct NodePauses {
    NodePauses(CUfunction kernel, GraphPause::Mailbox* two, std::span<char> staging)
        : before(kernel, two, staging), after(kernel, two + 1, staging) {}

    GraphPause before;
    GraphPause after;
};

/// Keeps every pause for good: a graph may still reach one after the program has destroyed it.
class GraphPauses {
public:
    /// Null if the context has no room for them.
    [[nodiscard]] NodePauses* make(CUcontext context);
    /// A later context may get the handle of one that is destroyed.
    void forget_contexts() { contexts_.clear(); }

private:
    struct InContext {
        CUfunction kernel = nullptr;
        std::span<char> staging;
        std::span<GraphPause::Mailbox> unused;
    };

    std::map<CUcontext, InContext> contexts_;
    std::deque<NodePauses> pauses_;
};

}  // namespace spillway::recorder
