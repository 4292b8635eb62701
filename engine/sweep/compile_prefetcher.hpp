#pragma once

#include <atomic>
#include <functional>
#include <stop_token>
#include <thread>
#include <vector>

#include "engine/sweep/sweep.hpp"

namespace spillway {

/// Gives the cores that would idle during a sweep's first compiles those that are likely to follow. The sweep asks
/// for them as if this had not, and finds them in the build cache or in flight.
class CompilePrefetcher {
public:
    CompilePrefetcher(CompilePool& pool, const SweepRequest& request);
    /// Stops the compiles that still run.
    ~CompilePrefetcher() { stop_.request_stop(); }

    void start_no_more() { next_ = tasks_.size(); }

private:
    std::vector<std::function<void()>> tasks_;
    std::atomic<std::size_t> next_ = 0;
    std::stop_source stop_;
    std::vector<std::jthread> threads_;
};

}  // namespace spillway
