#include "engine/search/strategy.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace spillway {
namespace {

constexpr std::size_t random_points = 10;

// These bound the work for one proposal, whatever the space and the budget.
constexpr std::size_t most_candidates = 5000;
constexpr std::size_t most_modelled = 250;

float expected_improvement(float mean, float deviation) {
    const float distance = (mean - 1) / deviation;
    return deviation *
           ((distance * std::erfc(-distance / std::numbers::sqrt2_v<float>) / 2) +
            (std::exp(-distance * distance / 2) * std::numbers::inv_sqrtpi_v<float> / std::numbers::sqrt2_v<float>));
}

}  // namespace

std::optional<Combination> Strategy::propose() {
    if (tried_.size() >= space_.allowed.size()) return std::nullopt;
    const auto modelled = known_ >= random_points && least_cost_ ? by_model() : std::nullopt;
    const Combination chosen = modelled ? *modelled : at_random();
    tried_[chosen];
    return chosen;
}

void Strategy::report(const Observation& observation) {
    if (!tried_.contains(observation.combination)) next_fit_at_ = 0;
    tried_[observation.combination] = {observation.cost, true};
    ++known_;
    if (observation.cost) least_cost_ = std::min(least_cost_.value_or(*observation.cost), *observation.cost);
}

/// A tight register cap would hide what the other parameters do, so the model's first points have none.
Combination Strategy::at_random() {
    while (true) {
        const Combination drawn = space_.allowed[random_() % space_.allowed.size()];
        if (const Combination loose = space_.loosened(drawn); known_ < random_points && !tried_.contains(loose))
            return loose;
        if (!tried_.contains(drawn)) return drawn;
    }
}

std::vector<float> Strategy::scores_of(std::span<const Combination> combinations) const {
    std::vector<float> scores;
    for (const Combination combination : combinations) {
        const auto& [cost, is_known] = tried_.at(combination);
        scores.push_back(!is_known ? std::numeric_limits<float>::quiet_NaN()
                         : cost    ? score_of(*cost, *least_cost_)
                                   : 0);
    }
    return scores;
}

void Strategy::refit() {
    std::vector<Combination> awaited;
    modelled_.clear();
    for (const auto& [combination, tried] : tried_) (tried.is_known ? modelled_ : awaited).push_back(combination);
    std::ranges::sort(modelled_, {}, [&](Combination each) { return tried_.at(each).cost.value_or(HUGE_VAL); });
    if (modelled_.size() > most_modelled) {  // the best half, and a sample of the rest
        std::shuffle(modelled_.begin() + (most_modelled / 2), modelled_.end(), random_);
        modelled_.resize(most_modelled);
    }
    model_.learn(modelled_, scores_of(modelled_), random_);

    candidates_ = space_.allowed.size() <= most_candidates ? space_.allowed : awaited;
    if (space_.allowed.size() > most_candidates) {
        for (std::size_t i = 0; i < modelled_.size() && candidates_.size() < most_candidates / 3; ++i)
            std::ranges::copy(space_.neighbours_of(modelled_[i]), std::back_inserter(candidates_));
        while (candidates_.size() < most_candidates)
            candidates_.push_back(space_.allowed[random_() % space_.allowed.size()]);
        std::ranges::copy(modelled_, std::back_inserter(candidates_));
        std::ranges::sort(candidates_);
        candidates_.erase(std::ranges::unique(candidates_).begin(), candidates_.end());
    }
    is_taken_.clear();
    for (const Combination each : candidates_) is_taken_.push_back(tried_.contains(each));
    std::ranges::copy(awaited, std::back_inserter(modelled_));
    model_.set_candidates(candidates_);
    for (const Combination each : modelled_)
        model_.add_point(std::ranges::lower_bound(candidates_, each) - candidates_.begin());
    next_fit_at_ = tried_.size() + std::max<std::size_t>(4, modelled_.size() / 12);
}

std::optional<Combination> Strategy::by_model() {
    if (tried_.size() >= next_fit_at_) refit();
    const auto [means, deviations] = model_.predict(scores_of(modelled_));
    std::optional<std::size_t> best;
    float most = -1;
    for (std::size_t i = 0; i < candidates_.size(); ++i) {
        const float gain = is_taken_[i] ? -1 : expected_improvement(means[i], deviations[i]);
        if (gain <= most) continue;
        best = i;
        most = gain;
    }
    if (!best) {
        next_fit_at_ = 0;
        return std::nullopt;
    }
    is_taken_[*best] = true;
    model_.add_point(*best);
    return modelled_.emplace_back(candidates_[*best]);
}

}  // namespace spillway
