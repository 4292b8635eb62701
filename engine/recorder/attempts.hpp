#pragma once

#include <shared_mutex>

#include "engine/recorder/graphs.hpp"
#include "engine/recorder/recording.hpp"
#include "engine/recorder/running_work.hpp"

namespace spillway::recorder {

/// Lets one thread keep the others from starting any work that changes memory.
class Gate {
public:
    void enter() {
        const std::scoped_lock in_turn(queue_);
        inside_.lock_shared();
    }
    void leave() { inside_.unlock_shared(); }

    [[nodiscard]] std::unique_lock<std::shared_mutex> close() {
        const std::scoped_lock in_turn(queue_);
        return std::unique_lock(inside_);
    }

private:
    std::mutex queue_;  // so that a stream of calls cannot keep the gate from closing
    std::shared_mutex inside_;
};

/// A launch that the program is about to make, by a call or as a node of a graph.
struct ComingLaunch {
    KernelLog::Launch counted;
    Result<KernelLaunch> launch;
    bool may_wait = false;
    NodePauses* pauses = nullptr;           // in a graph
    std::vector<MemoryRange> graph_memory;  // what the nodes before it allocate and free
};

/// Records the launches that the log wants, one call of the program's at a time.
class Attempts {
public:
    Attempts(ProgramState& program, KernelLog& log, RunningWork& running, const RecorderSettings& settings,
             std::function<void()> collect_times)
        : program_(program),
          log_(log),
          running_(running),
          settings_(settings),
          collect_times_(std::move(collect_times)) {}

    [[nodiscard]] Gate& gate() { return gate_; }

    /// Before a call that launches these. If it answers true, the gate is closed until the same thread calls `finish`.
    [[nodiscard]] bool start(std::vector<ComingLaunch> launches, CUstream stream,
                             const std::function<bool()>& may_start);
    void finish(bool was_launched);

    enum class Unfinished { keep, drop };
    /// Ends the recording of a launch that `finish` would not wait for, if that has ended by now.
    void settle(Unfinished unfinished);

private:
    struct Attempt {
        ComingLaunch coming;
        Result<Recording> recording = cancelled();
        Result<std::string> file = cancelled();
    };

    void begin(Attempt& attempt);
    void read_memory(Attempt& attempt, ProgramMemory memory);
    void write(Attempt& attempt);
    void arm(Attempt& attempt);
    void finish_graph(bool was_launched);
    void end_all();

    ProgramState& program_;
    KernelLog& log_;
    RunningWork& running_;
    const RecorderSettings& settings_;
    std::function<void()> collect_times_;

    Gate gate_;
    std::unique_lock<std::shared_mutex> closed_gate_;
    std::mutex settling_;
    std::atomic<bool> is_unfinished_ = false;
    // These belong to the thread that has closed the gate, and then to the one that settles.
    std::list<Attempt> attempts_;
    CUstream stream_ = nullptr;
    CUcontext context_ = nullptr;
    bool may_wait_ = false;
    std::atomic<bool> has_call_returned_ = false;
    std::mutex working_;  // the pause nodes of parallel branches may be reached at once
    std::map<std::pair<CUfunction, std::uint64_t>, std::vector<PoolWindow>> pool_windows_;  // by function and group
};

}  // namespace spillway::recorder
