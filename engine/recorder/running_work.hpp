#pragma once

#include <map>

#include "engine/recorder/kernel_log.hpp"
#include "engine/recorder/launch_state.hpp"

namespace spillway::recorder {

/// Waits for the GPU, but not for long where a kernel may itself be waiting for something that the program has yet to
/// do. Any thread may call it.
class RunningWork {
public:
    RunningWork(KernelLog& log, bool is_patient) : log_(log), is_patient_(is_patient) {}

    void note_new_stream() { has_streams_ = true; }
    void forget(CUstream stream);
    void forget_all();

    /// Whether the launch may wait for a kernel in another stream, or for the host. `seen` may be null.
    [[nodiscard]] bool may_wait(const KernelLaunch* launch, const SeenLaunch* seen) const;
    /// For a launch that may.
    void note(CUstream stream);

    /// Waits for all that was launched so far. False if it gave up.
    [[nodiscard]] bool wait_for_all();
    /// Waits until `is_done`, or until the stream is. With `may_wait` it gives up, and answers false, once `is_busy`
    /// has been false for a while.
    [[nodiscard]] bool wait_for(CUstream stream, bool may_wait, const std::function<bool()>& is_done = {},
                                const std::function<bool()>& is_busy = {});

private:
    KernelLog& log_;
    bool is_patient_;
    std::atomic<bool> has_streams_ = false;
    std::atomic<bool> has_given_up_ = false;  // since the GPU was last seen idle
    std::mutex mutex_;
    std::map<CUstream, CUcontext> streams_;
};

/// Waits for the caller's context, and for the stream and its context, which may be another.
[[nodiscard]] Result<> synchronize(CUstream stream, std::string_view what);

}  // namespace spillway::recorder
