#pragma once

#include <list>

#include "engine/sweep/live_results.hpp"
#include "engine/sweep/series_checks.hpp"
#include "engine/sweep/sweep_plan.hpp"
#include "engine/verify/bounds_check.hpp"
#include "engine/verify/data_check.hpp"

namespace spillway {

/// A point of the results that has its build, with its series.
struct Entry {
    std::size_t index = 0;
    const Series* series = nullptr;
};

/// Launches, checks and compares points, in whatever order a sweep or a search brings them, and writes what it learns
/// into their results. One thread at a time may use it.
class Measurer {
public:
    Measurer(const Toolchain& toolchain, Launcher& launcher, const SweepRequest& request, const SweepPlan& sweep_plan,
             LiveResults& results, std::stop_token stop);

    /// Whether it was stopped, or has lost its GPU.
    [[nodiscard]] bool is_over() const;

    /// Gives the point the outcome of an earlier one with the same code and launch, if there is one.
    [[nodiscard]] bool take_duplicate(Entry entry);

    /// Launches the point against the reference for its inputs, and takes a first look at its time. With no GPU it
    /// still refuses what could not be launched. The point stays pending if the measurer is over.
    void measure(Entry entry, InitialSamples initial);

    /// Makes ready in the background what `check` will need for this point.
    void prefetch_checks(Entry entry);

    /// Compares the sources of these points, which share a reference, with that on other data.
    [[nodiscard]] Result<> check_data(std::span<const Entry> entries);

    /// Puts the sources of these points, which share a reference, through every check. Then it times in turn those that
    /// might be the fastest. A changed source is checked for races only if it leads.
    [[nodiscard]] Result<> compare(std::span<const Entry> entries);

    /// Gives the launcher the series's buffers, for a launch that the caller makes itself.
    [[nodiscard]] Result<> prepare_for(const Series& series) { return prepare(group_of(series)); }
    /// For when another measurer has used the launcher.
    void forget_preparation() { prepared_ = nullptr; }

    /// Whether the point may yet be named fastest.
    [[nodiscard]] bool may_be_named(const Point& point) const;

private:
    /// The launches that have the same inputs, and so must give the same output.
    struct Group {
        Series first;                     // it has the buffers made
        std::optional<Series> reference;  // the first to run soundly
        std::optional<Launch> reference_launch;
        std::optional<double> reference_ms;
        std::optional<DataCheck> data_check;
        std::optional<BoundsCheck> bounds_check;
        std::optional<Result<RaceOutcome>> reference_races;
    };

    struct MeasuredSeries {
        SeriesChecks checks;
        std::map<std::size_t, OutputCoverage> points;
        std::future<Result<AssembledBoundsCopy>> bounds_copy;
    };

    [[nodiscard]] Group& group_of(const Series& series);
    [[nodiscard]] MeasuredSeries& record_of(const Series& series);
    [[nodiscard]] Result<> prepare(Group& group);
    [[nodiscard]] Timing timing_of(const Series& series) const;
    [[nodiscard]] Result<Launch> launch_of(Entry entry) const;
    [[nodiscard]] std::string identity_of(Entry entry);
    [[nodiscard]] Result<Outcome> launch(Entry entry, InitialSamples initial);
    [[nodiscard]] std::optional<Outcome> carried_over(Entry entry);
    [[nodiscard]] Role role_of(const Series& series);
    void record(Entry entry, const Outcome& outcome);

    /// For each series that lacks the check, the first of its points that ran.
    [[nodiscard]] std::vector<Entry> lacking(Check check, std::span<const Entry> entries);
    void record_judgement(const Series& series, Check check, Judgement judgement);
    [[nodiscard]] Result<> check_bounds(std::span<const Entry> entries);
    [[nodiscard]] Result<> check_races(std::span<const Entry> entries);
    [[nodiscard]] Judgement judge_races_of(Entry entry);
    [[nodiscard]] Result<> interleave(std::span<const Entry> entries);

    const Toolchain& toolchain_;
    Launcher& launcher_;
    const SweepRequest& request_;
    const SweepPlan& sweep_plan_;
    LiveResults& results_;
    std::stop_token stop_;

    std::list<Group> groups_;
    const Group* prepared_ = nullptr;
    const Group* own_group_ = nullptr;              // whose reference is the source as written, or stands in for it
    std::optional<CacheMode> cache_;                // once a capture has been replayed
    std::map<std::string, MeasuredSeries> series_;  // by label
    std::map<std::string, std::vector<std::size_t>> with_identity_;    // the first was launched for the others
    std::map<std::size_t, std::pair<Outcome, std::string>> launched_;  // with its identity
};

}  // namespace spillway
