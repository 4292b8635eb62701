#pragma once

#include <condition_variable>
#include <thread>

#include "engine/search/strategy.hpp"
#include "engine/sweep/search_compiler.hpp"
#include "engine/sweep/sweep_space.hpp"

namespace spillway {

/// Keeps the cores compiling what the strategy proposes, while the GPU measures what they have made.
class SearchQueue {
public:
    struct Compiled {
        Combination combination = 0;
        Result<Series> series;
    };

    /// It proposes `count` points, of which `at_once` may be out. With `keeps_order`, they come as they were proposed.
    SearchQueue(const SweepSpace& space, Strategy& strategy, SearchCompiler& compiler, std::size_t count,
                std::size_t at_once, bool keeps_order);
    ~SearchQueue() { stop_.request_stop(); }

    /// None once all have come, or at the deadline, or on a stop.
    [[nodiscard]] std::optional<Compiled> take(Clock::time_point deadline, const std::stop_token& stop);

    /// Each that was taken must be reported, to make room for another.
    void report(const Observation& observation);

private:
    void compile_in_turn();

    const SweepSpace& space_;
    SearchCompiler& compiler_;
    std::size_t count_;
    std::size_t at_once_;
    bool keeps_order_;

    std::mutex strategy_mutex_;  // held through a proposal, which the GPU's thread must not wait for
    Strategy& strategy_;
    std::size_t numbered_ = 0;

    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::size_t started_ = 0;
    std::size_t taken_ = 0;
    std::size_t reported_ = 0;
    std::vector<Observation> unread_;  // by the strategy
    std::map<std::size_t, Compiled> ready_;

    std::stop_source stop_;
    std::vector<std::jthread> threads_;
};

}  // namespace spillway
