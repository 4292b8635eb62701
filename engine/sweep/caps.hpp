#pragma once

#include <optional>
#include <vector>

#include "engine/compile/build.hpp"
#include "engine/launch/spec.hpp"
#include "engine/results/results.hpp"

namespace spillway {

[[nodiscard]] std::unexpected<Error> too_many_points();

/// Reads "8" or "FIRST:LAST[:STEP]", with both ends. Anything else gives `refusal`.
[[nodiscard]] Result<std::vector<int>> parse_range(std::string_view text, const Error& refusal, int usual_step);

/// Reads "24,32,none", "24:148:4" or a mix, in the order given and without repeats. "auto" gives none.
[[nodiscard]] Result<std::optional<std::vector<Cap>>> parse_caps(std::string_view text);

/// The caps worth trying for a kernel that takes `resources` resources with none: the largest of each occupancy step,
/// some around the natural count, and no cap. In rising order, with no cap last.
[[nodiscard]] std::vector<Cap> automatic_caps(const Arch& arch, const Resources& resources, const LaunchConfig& config);

}  // namespace spillway
