#pragma once

#include <map>

#include "engine/rewrite/rewrite.hpp"
#include "engine/system/process.hpp"

namespace spillway {

/// For each rewrite that is used, by its index, the index of its value.
using Combination = std::map<std::size_t, std::size_t>;

/// Milliseconds; none for a combination that does not compile, run or give the right output.
using CombinationTimes = std::map<Combination, std::optional<double>>;

/// Times them in order, and leaves out those that it has not reached by the deadline.
using TimeCombinations = std::function<CombinationTimes(const std::vector<Combination>&, Clock::time_point)>;

/// An edit that gains less than this is not worth its lines.
inline constexpr double least_edit_speedup = 1.01;

/// Looks for the fastest combination of a kernel's exact rewrites, in batches that can be compiled together.
class RewriteSearch {
public:
    RewriteSearch(const Rewrites& rewrites, TimeCombinations time) : rewrites_(rewrites), time_(std::move(time)) {}

    /// Starts from all that informs the compiler, since those gain together, and then adds what pays.
    void explore(Clock::time_point deadline);

    /// From now on, no result has this kind.
    void exclude(RewriteKind kind) { excluded_.insert(kind); }

    /// The fastest so far, without the edits that do not pay in it. Empty if nothing is faster than the source.
    [[nodiscard]] Combination best();

    [[nodiscard]] std::optional<double> time_of(const Combination& combination) const;

    /// Over the source as written.
    [[nodiscard]] std::optional<double> speedup_of(const Combination& combination) const;

    /// How much faster it is than without this rewrite, if both were timed.
    [[nodiscard]] std::optional<double> speedup_from(const Combination& combination, std::size_t rewrite) const;

    [[nodiscard]] const CombinationTimes& times() const { return times_; }

private:
    void time(std::vector<Combination> combinations, Clock::time_point deadline = Clock::time_point::max());
    [[nodiscard]] double cost_of(const Combination& combination) const;
    [[nodiscard]] Combination fastest() const;
    [[nodiscard]] Combination with(Combination combination, std::size_t rewrite, std::size_t value) const;
    [[nodiscard]] Combination without_alignment(Combination combination) const;
    [[nodiscard]] Combination informing(Clock::time_point deadline);
    [[nodiscard]] std::vector<Combination> with_kinds_toggled(const Combination& base, const Combination& all) const;
    [[nodiscard]] std::vector<Combination> neighbours(const Combination& base, bool (*is_wanted)(RewriteKind)) const;
    [[nodiscard]] std::vector<Combination> joined_gains(const Combination& base) const;

    const Rewrites& rewrites_;
    TimeCombinations time_;
    CombinationTimes times_;
    std::set<RewriteKind> excluded_;
};

}  // namespace spillway
