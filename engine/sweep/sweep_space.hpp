#pragma once

#include "engine/job/job.hpp"
#include "engine/search/space.hpp"
#include "engine/sweep/axes.hpp"

namespace spillway {

/// A sweep's axes as parameters, with the combinations that its restrictions allow. Programs change slowest.
struct SweepSpace {
    Space space;
    std::vector<Axis> axes;  // one for each parameter
    double size = 0;         // before the restrictions

    [[nodiscard]] Configuration configuration_of(Combination combination) const;

    /// None if it is not among the allowed ones.
    [[nodiscard]] std::optional<Combination> find(const Configuration& configuration) const;
};

/// Whether the sweep's points come from such a space, and are not simply its axes crossed.
[[nodiscard]] bool needs_space(const SweepAxes& axes, const Job& job);

/// Fails on an unknown name, on too many combinations, and if a restriction leaves none.
[[nodiscard]] Result<SweepSpace> build_space(const SweepAxes& axes, const Job& job);

/// "100 of 4,362 allowed points". It does not count those of a space that would take long.
[[nodiscard]] Result<std::string> describe_space(const SweepAxes& axes, const Job& job);

/// Whether only some of it will be tried, or its points cannot share builds as those of a whole sweep do.
[[nodiscard]] bool is_searched(const SweepSpace& space, const SweepAxes& axes, const Job& job);

/// The axes of a sweep that tries all that is allowed.
[[nodiscard]] Result<SweepAxes> restricted(SweepAxes axes, const SweepSpace& space);

/// Whether each block is another build, in any variant.
[[nodiscard]] bool builds_follow_block(const Job& job);

}  // namespace spillway
