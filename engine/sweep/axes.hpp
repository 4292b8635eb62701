#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/compile/flags.hpp"
#include "engine/experiment/experiment.hpp"
#include "engine/job/axes_text.hpp"
#include "engine/job/configuration.hpp"
#include "engine/sweep/axis.hpp"
#include "engine/sweep/caps.hpp"

namespace spillway {

/// When a search stops. It has one of the two.
struct Budget {
    std::optional<std::size_t> points;
    std::optional<double> seconds;
};

/// What a sweep crosses.
struct SweepAxes {
    std::optional<std::vector<Cap>> caps;  // none for automatic ones, which depend on each program's build
    std::vector<Axis> programs;            // all that changes the source or its options
    std::vector<Dim3> blocks;              // none for the experiment's
    PaddingSweep padding = PaddingSweep::automatic;
    Cap built_cap;                                          // the project's own, which is among the automatic ones
    std::array<std::vector<std::uint32_t>, 3> block_sizes;  // block_x, _y and _z, where each is an axis of its own
    std::vector<std::string> restrictions;
    std::optional<Budget> budget;
    std::uint64_t seed = 1;
    AxesText typed;
    std::optional<std::vector<Configuration>> allowed;  // by the restrictions, once that has been worked out

    /// Whether it has a budget, a restriction, or an axis for one of the block's sizes.
    [[nodiscard]] bool is_restricted() const;
};

/// Caps are automatic by default only where there are no blocks, no restrictions and no budget.
[[nodiscard]] Result<SweepAxes> parse_axes(const AxesText& text, const Experiment& experiment, Cap built_cap = {});

/// Reads "NAME=a,b", or "NAME=FIRST:LAST:STEP".
[[nodiscard]] Result<Axis> parse_variation(std::string_view text);
/// Reads "64,128", "32:256:32", "16x16,32x8" or a mix.
[[nodiscard]] Result<std::vector<Dim3>> parse_blocks(std::string_view text);

/// Every combination of the program axes. There is always one.
[[nodiscard]] Result<std::vector<Configuration>> programs_of(const SweepAxes& axes);

/// The points of one program, which takes `resources` resources as built; a list for each of `configs`, which go
/// with the blocks. A shape that is not known gets no automatic points.
[[nodiscard]] std::vector<std::vector<Configuration>> points_of(const SweepAxes& axes, const Configuration& program,
                                                                const Arch& arch, const Resources& resources,
                                                                const std::vector<std::optional<LaunchConfig>>& configs,
                                                                bool will_launch);

struct SweepSize {
    std::string text;          // "36 points: 3 variants × 12 caps"
    bool is_estimate = false;  // other builds could have other automatic points
};

/// From what is known before compiling: the resources and launch of one build, that of `known`.
[[nodiscard]] Result<SweepSize> estimate_size(const SweepAxes& axes, const Configuration& known, const Arch& arch,
                                              const Resources& resources, const LaunchConfig& config, bool will_launch);

[[nodiscard]] std::string describe_size(const std::vector<Configuration>& points);

}  // namespace spillway
