#pragma once

#include <deque>

#include "engine/instrument/counts.hpp"
#include "engine/optimize/candidate_builder.hpp"
#include "engine/profile/counting.hpp"
#include "engine/results/verdict.hpp"
#include "engine/sweep/measurer.hpp"
#include "engine/sweep/work_counter.hpp"

namespace spillway {

/// Measures candidates on one launch, as the points of a search whose first point is the source as written.
class CandidateMeasurer {
public:
    /// `sweep_plan` is that of `request`, and has one series that can be launched.
    CandidateMeasurer(const Toolchain& toolchain, Launcher& launcher, SweepRequest request, SweepPlan sweep_plan,
                      SweepObserver observer, const std::stop_token& stop);

    [[nodiscard]] const Series& own_series() const { return sweep_plan_.series.front(); }
    [[nodiscard]] const Point& point(std::size_t index) const { return results_.point(index); }
    [[nodiscard]] const Point& last_point() const { return results_.now().points.back(); }
    [[nodiscard]] Results results() { return results_.change_whole(); }

    /// Comes first. Fails unless the source as written gives the reference's output, and that can be checked.
    [[nodiscard]] Result<> measure_own();

    /// Counts the work of the source as written, which every point's rates then go by.
    [[nodiscard]] Result<Counts> count(const CountingCopy& copy);

    /// Checks the candidate's output and takes a first look at its time. Gives the index of its point.
    std::size_t measure(const BuiltCandidate& candidate, std::optional<double> tolerance = {});

    /// Puts the candidate through every check, and times it in turn with the source as written.
    /// The error is `missing` if a check could not be made. With `may_write_nothing`, a launch in which neither writes
    /// anything passes.
    [[nodiscard]] Result<Gain> compare(const BuiltCandidate& candidate, bool may_write_nothing);

    /// For when something else has used the launcher.
    void forget_preparation() { measurer_.forget_preparation(); }

private:
    [[nodiscard]] Entry add(const BuiltCandidate& candidate, std::optional<double> tolerance);
    [[nodiscard]] Entry add(const Series& series);

    Launcher& launcher_;
    std::stop_token stop_;
    SweepRequest request_;
    SweepPlan sweep_plan_;
    SweepObserver observer_;
    LiveResults results_;
    Measurer measurer_;
    std::deque<Series> series_;
    SeriesCount count_;
    std::optional<double> best_ms_;
};

}  // namespace spillway
