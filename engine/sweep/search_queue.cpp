#include "engine/sweep/search_queue.hpp"

#include "engine/base/parallel.hpp"

namespace spillway {

SearchQueue::SearchQueue(const SweepSpace& space, Strategy& strategy, SearchCompiler& compiler, std::size_t count,
                         std::size_t at_once, bool keeps_order)
    : space_(space),
      compiler_(compiler),
      count_(count),
      at_once_(at_once),
      keeps_order_(keeps_order),
      strategy_(strategy),
      threads_(std::min<std::size_t>(at_once, core_count())) {
    for (std::jthread& thread : threads_) thread = std::jthread([this] { compile_in_turn(); });
}

void SearchQueue::compile_in_turn() {
    const std::stop_token stop = stop_.get_token();
    while (true) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, stop, [this] { return started_ < reported_ + at_once_ || started_ == count_; });
        if (stop.stop_requested() || started_ == count_) return;
        ++started_;
        lock.unlock();

        std::unique_lock proposing(strategy_mutex_);
        lock.lock();
        const std::vector<Observation> observations = std::exchange(unread_, {});
        lock.unlock();
        for (const Observation& observation : observations) strategy_.report(observation);
        const Combination combination = strategy_.propose().value();
        const std::size_t number = numbered_++;
        proposing.unlock();

        auto series = compiler_.compile(space_.configuration_of(combination), stop);
        lock.lock();
        ready_.emplace(number, Compiled{combination, std::move(series)});
        changed_.notify_all();
    }
}

std::optional<SearchQueue::Compiled> SearchQueue::take(Clock::time_point deadline, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    const auto has_next = [this] { return !ready_.empty() && (!keeps_order_ || ready_.begin()->first == taken_); };
    if (taken_ == count_ || Clock::now() > deadline || stop.stop_requested() ||
        !changed_.wait_until(lock, stop, deadline, has_next))
        return std::nullopt;
    ++taken_;
    return std::move(ready_.extract(ready_.begin()).mapped());
}

void SearchQueue::report(const Observation& observation) {
    const std::scoped_lock lock(mutex_);
    unread_.push_back(observation);
    ++reported_;
    changed_.notify_all();
}

}  // namespace spillway
