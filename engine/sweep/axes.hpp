#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/experiment/experiment.hpp"
#include "engine/sweep/caps.hpp"
#include "engine/sweep/recipe.hpp"

namespace spillway {

/// A define and the values to try for it.
struct Variation {
    std::string name;
    std::vector<std::string> values;
};

/// Whether a sweep lowers one build's occupancy step by step.
enum class Throttle { automatic, on, off };
inline constexpr auto throttle_names =
    make_names<Throttle>({{Throttle::automatic, "auto"}, {Throttle::on, "true"}, {Throttle::off, "false"}});

/// What a sweep crosses.
struct SweepAxes {
    std::optional<std::vector<Cap>> caps;  // none for automatic ones
    std::vector<Variation> variations;
    std::vector<std::string> variants;
    std::vector<Dim3> blocks;  // none for the experiment's
    Throttle throttle = Throttle::automatic;
    std::vector<KernelEdit> edits;  // to try as well as the source as it is
    Cap built_cap;                  // the project's own, which is among the automatic ones
};

/// The same, as the user types it. What is left empty is taken from the experiment file.
struct AxesText {
    std::string caps;
    std::vector<std::string> vary;
    std::optional<std::vector<std::string>> variants;
    std::string blocks;
    Throttle throttle = Throttle::automatic;
    bool spills_to_shared = false;
};

/// With blocks and no caps, the blocks are swept alone.
[[nodiscard]] Result<SweepAxes> parse_axes(const AxesText& text, const Experiment& experiment, Cap built_cap = {});

/// Reads "NAME=a,b".
[[nodiscard]] Result<Variation> parse_variation(std::string_view text);
/// Reads "64,128", "32:256:32", "16x16,32x8" or a mix.
[[nodiscard]] Result<std::vector<Dim3>> parse_blocks(std::string_view text);

/// Each variant with each combination of the varied defines, the last changing fastest. There is always one.
[[nodiscard]] Result<std::vector<Recipe>> programs_of(const SweepAxes& axes);

/// The points of one program, which takes `natural` resources as built; a list for each of `shapes`, which go
/// with the blocks. A shape that is not known gets no automatic points.
[[nodiscard]] std::vector<std::vector<Recipe>> points_of(const SweepAxes& axes, const Recipe& program, const Arch& arch,
                                                         const Resources& natural,
                                                         const std::vector<std::optional<Shape>>& shapes,
                                                         bool will_launch);

/// "36 points: 3 variants × 12 caps", from what is known before compiling: the resources and shape of one build.
/// It says "about" where other builds could have other automatic points.
[[nodiscard]] Result<std::string> describe_size(const SweepAxes& axes, const Arch& arch, const Resources& natural,
                                                const Shape& shape, bool will_launch);

[[nodiscard]] std::string describe_size(const std::vector<Recipe>& points);

}  // namespace spillway
