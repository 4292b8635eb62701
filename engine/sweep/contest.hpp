#pragma once

#include <optional>
#include <vector>

#include "engine/launch/spec.hpp"
#include "engine/sweep/recipe.hpp"
#include "engine/sweep/statistics.hpp"

/// Decides where launches are spent. Every point gets a glance, and those that might be the fastest then race.
namespace spillway {

/// The first look at a point, given the best time of its rivals so far.
[[nodiscard]] Glance glance_at(const Recipe& recipe, std::optional<double> best_ms);

struct Contestant {
    Times times;      // of its glance, until it has raced
    double work = 1;  // the winner does the most of it in a millisecond
    bool can_win = true;
    bool always_races = false;  // the source as it stands, so that a gain over it has an interval
};

/// Contestants that are to be launched in turn.
struct Heat {
    std::vector<std::size_t> entrants;
    int turns = 0;
};

class Contest {
public:
    /// In a thorough one all race, and equally often.
    Contest(std::vector<Contestant> contestants, bool is_thorough);

    /// None once each rival's interval has parted from the leader's or ties with it, or the budget is spent.
    [[nodiscard]] std::optional<Heat> next_heat();

    /// The samples of a contestant's first heat replace those of its glance, which were not interleaved.
    const Times& record(std::size_t index, const std::vector<double>& samples_ms);
    void withdraw(std::size_t index);

private:
    enum class Stage { glanced, raced, withdrawn };

    [[nodiscard]] std::optional<std::size_t> find_leader() const;
    [[nodiscard]] bool is_undecided(std::size_t index, std::size_t leader) const;

    std::vector<Contestant> contestants_;
    std::vector<Stage> stages_;
    bool is_thorough_;
    int turns_taken_ = 0;
    double budget_ms_ = 0;
};

}  // namespace spillway
