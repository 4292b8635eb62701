#pragma once

#include <map>

#include "engine/rewrite/rewrite.hpp"
#include "engine/system/process.hpp"

namespace spillway {

/// For each rewrite that is used, by its index, the index of its value.
using RewriteSet = std::map<std::size_t, std::size_t>;

/// Milliseconds; none for a combination that does not compile, run or give the right output.
using RewriteSetTimes = std::map<RewriteSet, std::optional<double>>;

/// Times them in order, and leaves out those that it has not reached by the deadline.
using TimeRewriteSets = std::function<RewriteSetTimes(const std::vector<RewriteSet>&, Clock::time_point)>;

/// An edit that gains less than this is not worth its lines.
inline constexpr double least_edit_speedup = 1.01;

/// Why there is no patch when no candidate was fast enough. It speaks only of the rewrites that ran.
[[nodiscard]] std::string describe_no_gain(const Rewrites& rewrites, const RewriteSetTimes& times,
                                           double least_speedup);

/// Looks for the fastest combination of a kernel's exact rewrites, in batches that can be compiled together.
class RewriteSearch {
public:
    RewriteSearch(const Rewrites& rewrites, TimeRewriteSets time) : rewrites_(rewrites), time_(std::move(time)) {}

    /// Starts from all that informs the compiler, since those gain together, and then adds what pays.
    void explore(Clock::time_point deadline);

    /// From now on, no result has this kind.
    void exclude(RewriteKind kind) { excluded_.insert(kind); }

    /// The fastest so far, without the edits that do not pay in it. Empty if that is not `least_speedup` times as fast
    /// as the source. Past the deadline, edits are taken out only once.
    [[nodiscard]] RewriteSet best(double least_speedup = 1, Clock::time_point deadline = Clock::time_point::max());

    [[nodiscard]] std::optional<double> time_of(const RewriteSet& combination) const;

    /// Over the source as written.
    [[nodiscard]] std::optional<double> speedup_of(const RewriteSet& combination) const;

    /// How much faster it is than without this rewrite, if both were timed.
    [[nodiscard]] std::optional<double> speedup_from(const RewriteSet& combination, std::size_t rewrite) const;

    [[nodiscard]] const RewriteSetTimes& times() const { return times_; }

private:
    void time(std::vector<RewriteSet> combinations, Clock::time_point deadline = Clock::time_point::max());
    [[nodiscard]] double cost_of(const RewriteSet& combination) const;
    [[nodiscard]] RewriteSet fastest() const;
    [[nodiscard]] RewriteSet with(RewriteSet combination, std::size_t rewrite, std::size_t value) const;
    [[nodiscard]] RewriteSet without_alignment(RewriteSet combination) const;
    [[nodiscard]] RewriteSet informing(Clock::time_point deadline);
    [[nodiscard]] std::vector<RewriteSet> with_kinds_toggled(const RewriteSet& base, const RewriteSet& all) const;
    [[nodiscard]] std::vector<RewriteSet> neighbours(const RewriteSet& base, bool (*is_wanted)(RewriteKind)) const;
    [[nodiscard]] std::vector<RewriteSet> joined_gains(const RewriteSet& base) const;

    const Rewrites& rewrites_;
    TimeRewriteSets time_;
    RewriteSetTimes times_;
    std::set<RewriteKind> excluded_;
};

}  // namespace spillway
