#include "engine/sweep/contest.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace spillway {
namespace {

constexpr double far_behind = 2;      // times the best time: one launch tells that much
constexpr double within_reach = 1.1;  // of the leader, by a glance's quickest launch
constexpr double quick_ms = 2;        // a handful of these costs nothing

constexpr int least_turns = 6;  // the fewest whose range holds the median with 95% confidence
constexpr int least_thorough_turns = 11;
constexpr int most_turns = 200;
constexpr double first_heat_ms = 100;
constexpr double least_budget_ms = 1500;

int turns_in(double milliseconds, double turn_ms, int least, int most) {
    return static_cast<int>(std::clamp<double>(milliseconds / std::max(turn_ms, 1e-3), least, most));
}

}  // namespace

Glance glance_at(const Recipe& recipe, std::optional<double> best_ms) {
    if (!best_ms) return {5, std::numeric_limits<double>::max()};
    // People read these off the chart, however far behind they are.
    if (!recipe.cap || recipe.padding_bytes > 0) return {5, std::max(far_behind * *best_ms, 25.0)};
    return {*best_ms < quick_ms ? 5 : 2, far_behind * *best_ms};
}

Contest::Contest(std::vector<Contestant> contestants, bool is_thorough)
    : contestants_(std::move(contestants)), stages_(contestants_.size(), Stage::glanced), is_thorough_(is_thorough) {}

std::optional<std::size_t> Contest::find_leader() const {
    const auto cost = [&](std::size_t i) { return contestants_[i].times.median_ms / contestants_[i].work; };
    std::optional<std::size_t> leader;
    for (std::size_t i = 0; i < contestants_.size(); ++i)
        if (stages_[i] != Stage::withdrawn && contestants_[i].can_win && (!leader || cost(i) < cost(*leader)))
            leader = i;
    return leader;
}

bool Contest::is_undecided(std::size_t index, std::size_t leader) const {
    const Contestant& rival = contestants_[index];
    const Contestant& first = contestants_[leader];
    if (index == leader) return stages_[index] == Stage::glanced;
    if (!rival.can_win) return false;
    const double scale = first.work / rival.work;
    if (stages_[index] == Stage::glanced)
        return scale * std::ranges::min(rival.times.samples_ms) <=
               (within_reach * first.times.median_ms) + timer_resolution_ms;
    const Interval own = confidence_of(rival.times);
    const Interval best = confidence_of(first.times);
    const bool has_parted = scale * own.low > best.high;
    return !has_parted && !(are_close(scale * own.high, best.low) && are_close(scale * own.low, best.high));
}

std::optional<Heat> Contest::next_heat() {
    const bool is_first = turns_taken_ == 0;
    const auto leader = find_leader();
    Heat heat;
    bool is_needed = is_first;
    double turn_ms = 0;
    for (std::size_t i = 0; i < contestants_.size(); ++i) {
        if (stages_[i] == Stage::withdrawn) continue;
        const bool is_open = !is_thorough_ && leader && is_undecided(i, *leader);
        if (!is_thorough_ && !is_open && i != leader && !contestants_[i].always_races) continue;
        is_needed |= is_open;
        heat.entrants.push_back(i);
        turn_ms += contestants_[i].times.median_ms;
    }
    if (!is_needed || heat.entrants.empty()) return std::nullopt;

    if (is_thorough_) {
        heat.turns =
            turns_in(first_heat_ms * static_cast<double>(heat.entrants.size()), turn_ms, least_thorough_turns, 101);
    } else if (is_first) {
        heat.turns = turns_in(first_heat_ms, turn_ms, least_turns, 25);
        budget_ms_ = std::max(least_budget_ms, 3 * heat.turns * turn_ms);
    } else {
        heat.turns = turns_in(budget_ms_, turn_ms, 0, std::min(turns_taken_, most_turns - turns_taken_));
        if (heat.turns < least_turns) return std::nullopt;
    }
    turns_taken_ += heat.turns;
    budget_ms_ -= heat.turns * turn_ms;
    return heat;
}

const Times& Contest::record(std::size_t index, const std::vector<double>& samples_ms) {
    Times& times = contestants_[index].times;
    std::vector<double> all;
    if (std::exchange(stages_[index], Stage::raced) == Stage::raced) all = times.samples_ms;
    all.insert(all.end(), samples_ms.begin(), samples_ms.end());
    times = summarize(all).value_or(times);
    return times;
}

void Contest::withdraw(std::size_t index) {
    stages_[index] = Stage::withdrawn;
}

}  // namespace spillway
