#pragma once

#include <optional>
#include <vector>

#include "engine/compile/build.hpp"
#include "engine/launch/spec.hpp"

namespace spillway {

inline constexpr std::size_t max_points = 2000;

/// Reads "24,32,none", "24:148:4" or a mix, in the order given and without repeats. "auto" gives none.
[[nodiscard]] Result<std::optional<std::vector<Cap>>> parse_caps(std::string_view text);

/// The caps worth trying for a kernel that takes `natural` resources with none: the largest of each occupancy step,
/// some around the natural count, and no cap. In rising order, with no cap last.
[[nodiscard]] std::vector<Cap> automatic_caps(const Arch& arch, const Resources& natural, const Shape& shape);

/// A define and the values to try for it.
struct Variation {
    std::string name;
    std::vector<std::string> values;
};

/// Reads "NAME=a,b".
[[nodiscard]] Result<Variation> parse_variation(std::string_view text);

/// Every combination, the last variation changing fastest. No variations give one empty combination.
[[nodiscard]] Result<std::vector<std::vector<Define>>> combinations(const std::vector<Variation>& variations);

[[nodiscard]] std::string to_string(Cap cap);

}  // namespace spillway
