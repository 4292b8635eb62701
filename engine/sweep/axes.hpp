#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/compile/flags.hpp"
#include "engine/experiment/experiment.hpp"
#include "engine/job/configuration.hpp"
#include "engine/sweep/axis.hpp"
#include "engine/sweep/caps.hpp"

namespace spillway {

/// Whether a sweep lowers one build's occupancy step by step.
enum class PaddingSweep { automatic, on, off };
inline constexpr auto padding_sweep_names = make_names<PaddingSweep>(
    {{PaddingSweep::automatic, "auto"}, {PaddingSweep::on, "true"}, {PaddingSweep::off, "false"}});

/// What a sweep crosses.
struct SweepAxes {
    std::optional<std::vector<Cap>> caps;  // none for automatic ones, which depend on each program's build
    std::vector<Axis> programs;            // all that changes the source or its options
    std::vector<Dim3> blocks;              // none for the experiment's
    PaddingSweep padding = PaddingSweep::automatic;
    Cap built_cap;  // the project's own, which is among the automatic ones
};

/// The same, as the user types it. What is left empty is taken from the experiment file.
struct AxesText {
    std::string caps;
    std::vector<std::string> vary;
    std::optional<std::vector<std::string>> variants;
    std::string blocks;
    PaddingSweep padding = PaddingSweep::automatic;
    bool spills_to_shared = false;
    std::map<std::string, std::string> lists;  // by the name of a SettingAxis
};

/// With blocks and no caps, the blocks are swept alone.
[[nodiscard]] Result<SweepAxes> parse_axes(const AxesText& text, const Experiment& experiment, Cap built_cap = {});

/// Reads "NAME=a,b".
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
