#include "engine/sweep/adaptive_sampler.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace spillway {
namespace {

constexpr double far_behind = 2;      // times the best time: one launch tells that much
constexpr double within_reach = 1.1;  // of the leader, by the quickest initial sample
constexpr double quick_ms = 2;        // a handful of these costs nothing

constexpr int least_turns = 6;  // the fewest whose range holds the median with 95% confidence
constexpr int least_thorough_turns = 11;
constexpr int most_turns = 200;
constexpr double first_round_ms = 100;
constexpr double least_budget_ms = 1500;

int turns_in(double milliseconds, double turn_ms, int least, int most) {
    return static_cast<int>(std::clamp<double>(milliseconds / std::max(turn_ms, 1e-3), least, most));
}

}  // namespace

InitialSamples initial_samples_for(const Configuration& configuration, std::optional<double> best_ms) {
    if (!best_ms) return {5, std::numeric_limits<double>::max()};
    // People read these off the chart, however far behind they are.
    if (!configuration.cap || configuration.padding_bytes > 0) return {5, std::max(far_behind * *best_ms, 25.0)};
    return {*best_ms < quick_ms ? 5 : 2, far_behind * *best_ms};
}

AdaptiveSampler::AdaptiveSampler(std::vector<Candidate> candidates, bool is_thorough)
    : candidates_(std::move(candidates)), stages_(candidates_.size(), Stage::initial), is_thorough_(is_thorough) {}

std::optional<std::size_t> AdaptiveSampler::find_leader() const {
    const auto cost = [&](std::size_t i) { return candidates_[i].times.median_ms / candidates_[i].work; };
    std::optional<std::size_t> leader;
    for (std::size_t i = 0; i < candidates_.size(); ++i)
        if (stages_[i] != Stage::withdrawn && candidates_[i].can_win && (!leader || cost(i) < cost(*leader)))
            leader = i;
    return leader;
}

bool AdaptiveSampler::is_undecided(std::size_t index, std::size_t leader) const {
    const Candidate& rival = candidates_[index];
    const Candidate& first = candidates_[leader];
    if (index == leader) return stages_[index] == Stage::initial;
    if (!rival.can_win) return false;
    const double scale = first.work / rival.work;
    if (stages_[index] == Stage::initial)
        return scale * std::ranges::min(rival.times.samples_ms) <=
               (within_reach * first.times.median_ms) + timer_resolution_ms;
    const Interval own = confidence_of(rival.times);
    const Interval best = confidence_of(first.times);
    const bool has_parted = scale * own.low > best.high;
    return !has_parted && !(are_close(scale * own.high, best.low) && are_close(scale * own.low, best.high));
}

std::optional<SamplingRound> AdaptiveSampler::next_round() {
    const bool is_first = turns_taken_ == 0;
    const auto leader = find_leader();
    SamplingRound next;
    bool is_needed = is_first;
    double turn_ms = 0;
    for (std::size_t i = 0; i < candidates_.size(); ++i) {
        if (stages_[i] == Stage::withdrawn) continue;
        const bool is_open = !is_thorough_ && leader && is_undecided(i, *leader);
        if (!is_thorough_ && !is_open && i != leader && !candidates_[i].is_always_sampled) continue;
        is_needed |= is_open;
        next.members.push_back(i);
        turn_ms += candidates_[i].times.median_ms;
    }
    if (!is_needed || next.members.empty()) return std::nullopt;

    if (is_thorough_) {
        next.turns =
            turns_in(first_round_ms * static_cast<double>(next.members.size()), turn_ms, least_thorough_turns, 101);
    } else if (is_first) {
        next.turns = turns_in(first_round_ms, turn_ms, least_turns, 25);
        budget_ms_ = std::max(least_budget_ms, 3 * next.turns * turn_ms);
    } else {
        next.turns = turns_in(budget_ms_, turn_ms, 0, std::min(turns_taken_, most_turns - turns_taken_));
        if (next.turns < least_turns) return std::nullopt;
    }
    turns_taken_ += next.turns;
    budget_ms_ -= next.turns * turn_ms;
    return next;
}

const Times& AdaptiveSampler::record(std::size_t index, const std::vector<double>& samples_ms) {
    Times& times = candidates_[index].times;
    std::vector<double> all;
    if (std::exchange(stages_[index], Stage::interleaved) == Stage::interleaved) all = times.samples_ms;
    all.insert(all.end(), samples_ms.begin(), samples_ms.end());
    times = summarize(all).value_or(times);
    return times;
}

void AdaptiveSampler::withdraw(std::size_t index) {
    stages_[index] = Stage::withdrawn;
}

}  // namespace spillway
