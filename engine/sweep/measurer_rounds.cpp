// How the measurer compares points: the one interleaved comparison behind every gain that Spillway reports.

#include "engine/results/measures.hpp"
#include "engine/sweep/measurer.hpp"
#include "engine/sweep/results_builder.hpp"
#include "engine/sweep/sampling_rounds.hpp"

namespace spillway {

Result<> Measurer::interleave(std::span<const Entry> entries) {
    Measure measure = Measure::time;
    results_.change_unseen([&](const Results& results) { measure = deciding_measure(results); });
    const bool has_choice = std::ranges::any_of(entries, [&](const Entry& entry) {
        return is_contender(results_.point(entry.index)) && may_be_named(results_.point(entry.index));
    });
    std::vector<Entry> sampled;
    std::vector<Candidate> candidates;
    for (const Entry& entry : entries) {
        const Point& point = results_.point(entry.index);
        const bool has_passed = point.status == Status::ok;
        if (!point.times || point.same_as || (!has_passed && !request_.is_thorough)) continue;
        if (entry.series->plan()->timing.samples) continue;  // the file has asked for so many
        const double rate = measure == Measure::time ? 0 : value_of(point, measure).value_or(0);
        sampled.push_back(entry);
        // One that cannot be named must not keep those that can out of the rounds.
        candidates.push_back(
            {*point.times, rate > 0 ? rate * point.times->median_ms : 1,
             has_passed && point.configuration.padding_bytes == 0 && (may_be_named(point) || !has_choice),
             entry.index == results_.default_index()});
    }
    if (sampled.empty()) return {};

    const SamplingObserver observer{
        [&](std::size_t i, const Result<Times>& times) {
            const std::vector<std::size_t>& same = with_identity_.at(launched_.at(sampled[i].index).second);
            const std::vector points = same.front() == sampled[i].index ? same : std::vector{sampled[i].index};
            results_.change(points, [&](Results& results) {
                for (const std::size_t index : points) record_times(results.points[index], times);
            });
        },
        [&](const std::vector<std::string>& remarks) {
            results_.change({}, [&](Results& results) { add_new(results.remarks, remarks); });
        }};
    SPILLWAY_TRY(prepare(group_of(*sampled.front().series)));
    return run_rounds(
        launcher_, AdaptiveSampler(std::move(candidates), request_.is_thorough),
        [&](std::size_t i) { return *launch_of(sampled[i]); }, timing_of(*sampled.front().series), observer, stop_);
}

Result<> Measurer::compare(std::span<const Entry> entries) {
    if (!sweep_plan_.session || entries.empty() || entries.front().series->plan() == nullptr) return {};
    if (is_over()) return cancelled();
    SPILLWAY_TRY(check_bounds(entries));
    SPILLWAY_TRY(check_data(entries));
    SPILLWAY_TRY(interleave(entries));
    return check_races(entries);
}

}  // namespace spillway
