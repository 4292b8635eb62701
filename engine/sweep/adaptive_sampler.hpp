#pragma once

#include <optional>
#include <vector>

#include "engine/job/configuration.hpp"
#include "engine/launch/spec.hpp"
#include "engine/results/statistics.hpp"

/// Decides where launches are spent. Every point gets a few initial samples, and those that might be the fastest are
/// then timed in interleaved rounds.
namespace spillway {

/// The first look at a point, given the best time of its rivals so far.
[[nodiscard]] InitialSamples initial_samples_for(const Configuration& configuration, std::optional<double> best_ms);

struct Candidate {
    Times times;      // its initial samples, until it has been in a round
    double work = 1;  // the winner does the most of it in a millisecond
    bool can_win = true;
    bool is_always_sampled = false;  // the source as written, so that a gain over it has an interval
};

/// Candidates that are to be launched in turn.
struct SamplingRound {
    std::vector<std::size_t> members;
    int turns = 0;
};

class AdaptiveSampler {
public:
    /// In a thorough one all are timed equally often.
    AdaptiveSampler(std::vector<Candidate> candidates, bool is_thorough);

    /// None once each rival's interval has parted from the leader's or ties with it, or the budget is spent.
    [[nodiscard]] std::optional<SamplingRound> next_round();

    /// The samples of a candidate's first round replace its initial samples, which were not interleaved.
    const Times& record(std::size_t index, const std::vector<double>& samples_ms);
    void withdraw(std::size_t index);

private:
    enum class Stage { initial, interleaved, withdrawn };

    [[nodiscard]] std::optional<std::size_t> find_leader() const;
    [[nodiscard]] bool is_undecided(std::size_t index, std::size_t leader) const;

    std::vector<Candidate> candidates_;
    std::vector<Stage> stages_;
    bool is_thorough_;
    int turns_taken_ = 0;
    double budget_ms_ = 0;
};

}  // namespace spillway
