#include "engine/recorder/running_work.hpp"

#include <thread>

namespace spillway::recorder {

void RunningWork::forget(CUstream stream) {
    const std::scoped_lock lock(mutex_);
    streams_.erase(stream);
}

void RunningWork::forget_all() {
    const std::scoped_lock lock(mutex_);
    streams_.clear();
}

bool RunningWork::may_wait(const KernelLaunch* launch, const SeenLaunch* seen) const {
    if (is_patient_ || (launch != nullptr && !launch->may_be_resident())) return false;
    return has_streams_ || (seen != nullptr && std::ranges::any_of(seen->pointers, &ArgumentPointer::is_host_memory));
}

void RunningWork::note(CUstream stream) {
    const std::scoped_lock lock(mutex_);
    if (!streams_.contains(stream)) streams_[stream] = context_of(stream);
}

bool RunningWork::wait_for_all() {
    std::unique_lock lock(mutex_);
    const auto streams = streams_;
    lock.unlock();
    for (const auto& [stream, context] : streams) {
        const CurrentContext current(context);
        if (has_given_up_ ? api().cuStreamQuery(stream) == CUDA_ERROR_NOT_READY : !wait_for(stream, true)) return false;
        forget(stream);
    }
    has_given_up_ = false;
    return true;
}

bool RunningWork::wait_for(CUstream stream, bool may_wait, const std::function<bool()>& is_done,
                           const std::function<bool()>& is_busy) {
    const Seconds patience = Seconds(0.2) + (2 * log_.untimed_time());
    auto deadline = deadline_in(patience);
    std::uint64_t start_ns = timestamp_ns();
    while (!(is_done && is_done()) && api().cuStreamQuery(stream) == CUDA_ERROR_NOT_READY) {
        if (is_busy && is_busy()) std::tie(deadline, start_ns) = std::pair(deadline_in(patience), timestamp_ns());
        if (may_wait && Clock::now() > deadline) {
            log_.add_fruitless_wait(start_ns, timestamp_ns());
            has_given_up_ = true;
            return false;
        }
        std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
    return true;
}

Result<> synchronize(CUstream stream, std::string_view what) {
    api().cuCtxSynchronize();  // the caller may have none
    const CurrentContext current(context_of(stream));
    SPILLWAY_TRY(check(api().cuStreamSynchronize(stream), what));
    return check(api().cuCtxSynchronize(), what);
}

}  // namespace spillway::recorder
