#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <thread>
#include <vector>

#include <sched.h>

namespace spillway {

/// The cores that this process may use.
[[nodiscard]] inline int core_count() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

/// Calls `work` with each index below `count`, starting them in order, on a thread for each core.
inline void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work) {
    std::atomic<std::size_t> next = 0;
    std::vector<std::jthread> threads(std::min<std::size_t>(count, core_count()));
    for (std::jthread& thread : threads)
        thread = std::jthread([&] {
            for (std::size_t index = next++; index < count; index = next++) work(index);
        });
}

/// The same for very many small pieces of work, which are handed out in batches.
inline void parallel_for_many(std::size_t count, const std::function<void(std::size_t)>& work) {
    constexpr std::size_t batch = 1024;
    const auto work_from = [&](std::size_t first) {
        for (std::size_t index = first; index < std::min(count, first + batch); ++index) work(index);
    };
    if (count <= batch) return work_from(0);
    parallel_for((count + batch - 1) / batch, [&](std::size_t number) { work_from(number * batch); });
}

}  // namespace spillway
