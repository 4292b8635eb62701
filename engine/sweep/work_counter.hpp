#pragma once

#include <future>
#include <map>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "engine/profile/counting.hpp"
#include "engine/sweep/sweep_plan.hpp"

namespace spillway {

/// What counting gave for one series.
struct SeriesCount {
    std::optional<CountedWork> work;
    std::vector<std::string> remarks;
};

/// Counts the work of each series once, in its build with no cap, so that a cap's wasted instructions never look
/// like more speed. The counting copies are made in the background, in the order of the series.
class WorkCounter {
public:
    WorkCounter(const Toolchain& toolchain, const std::vector<const Series*>& series, const std::stop_token& stop);

    /// The launcher must be prepared for the series. None if that has been counted already, or is not to be.
    [[nodiscard]] std::optional<SeriesCount> count(Launcher& launcher, const Series& series);

private:
    std::stop_token stop_;
    std::map<const Series*, std::future<Result<CountingCopy>>> copies_;
    std::jthread maker_;
};

[[nodiscard]] CountedWork work_in(const Counts& counts);

/// Gives the points of a series the counted work, and its FLOP where none are declared.
void record_count(Results& results, std::span<const std::size_t> points, const SeriesCount& count);

}  // namespace spillway
