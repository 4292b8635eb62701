#pragma once

#include <algorithm>
#include <vector>

#include "engine/sweep/groundwork.hpp"

/// How what a sweep learns is written into its results.
namespace spillway {

template <class T>
void add_new(std::vector<T>& list, const std::vector<T>& more) {
    for (const T& item : more)
        if (!std::ranges::contains(list, item)) list.push_back(item);
}

/// The results before any point is listed.
[[nodiscard]] Results describe_sweep(const Job& job, const Groundwork& ground);

/// A point of the series, before it is compiled.
[[nodiscard]] Point pending_point(const Recipe& recipe, const Series& series, const Groundwork& ground);

/// The point has its build, unless `kernel` says why not.
void record_counts(Point& point, const Result<const Kernel*>& kernel, const std::optional<Shape>& shape);

/// Says which other point has the same code, and what unused shared memory does besides.
void note_code(const Results& results, Point& point, bool has_no_effect);

void record_outcome(Results& results, Point& point, const Outcome& outcome);

/// For the point and those with the same code.
void record_times(Results& results, std::size_t index, const Result<Times>& times);

/// Says so if the point was timed less than a handful of times.
void note_few_samples(Point& point);

/// The results as they are handed out, with the source as it stands beside the points that were asked for.
[[nodiscard]] Results published(Results results, const Groundwork& ground);

}  // namespace spillway
