#pragma once

#include <future>
#include <map>
#include <thread>

#include "engine/system/process.hpp"

namespace spillway {

/// What Spillway does for the recorders in a program while that runs: it starts the workers for their pool trials, so
/// that the program gets no children of ours, and it ends the program when its time is up.
class RecorderService {
public:
    /// `end_program` is called after `stop_after`, once `have_all_ended` or after a while.
    RecorderService(fs::path folder, std::optional<Seconds> stop_after, std::function<bool()> have_all_ended,
                    std::function<void()> end_program);

    [[nodiscard]] bool has_stopped_program() const { return has_stopped_; }

private:
    void start_workers(const std::stop_token& stop);

    fs::path folder_;
    std::atomic<bool> has_stopped_ = false;
    std::map<fs::path, std::future<void>> workers_;
    std::jthread watcher_;
};

}  // namespace spillway
