#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "engine/results/results_change.hpp"
#include "engine/sweep/sweep_plan.hpp"

/// How what a sweep learns is written into its results.
namespace spillway {

template <class T>
void add_new(std::vector<T>& list, const std::vector<T>& more) {
    for (const T& item : more)
        if (!std::ranges::contains(list, item)) list.push_back(item);
}

/// The results before any point is listed.
[[nodiscard]] Results describe_sweep(const Job& job, const SweepPlan& sweep_plan);

/// A point of the series, before it is compiled.
[[nodiscard]] Point pending_point(const Configuration& configuration, const Series& series,
                                  const SweepPlan& sweep_plan);

/// The point has its build, unless `kernel` says why not.
void record_resources(Point& point, const Result<const Kernel*>& kernel, const std::optional<LaunchConfig>& config);

/// Says which other point has the same code, and what shared memory padding does besides.
void note_code(const Results& results, Point& point, const Series& series);

void record_outcome(Results& results, Point& point, const Outcome& outcome);

/// If that failed, so will the points, and they say why.
void record_replay(Results& results, const LaunchPlan& plan, const Replayed& replayed);

void record_times(Point& point, const Result<Times>& times);

/// Says so if the point was timed less than a handful of times.
void note_few_samples(Point& point);

/// Points to capturing if a guessed launch failed, or took no longer than a kernel that does nothing.
void note_poor_guess(Results& results);

/// Gives each point that has its build, or no stack frame, its uses of local memory.
void map_spills(Results& results, const Toolchain& toolchain, const std::stop_token& stop);

/// In ISO 8601.
[[nodiscard]] std::string utc_now();

}  // namespace spillway
