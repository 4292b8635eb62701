#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "engine/base/names.hpp"

namespace spillway {

/// Instructions that are often slower than their source looks.
enum class SlowPath { fp64, div64, narrow, generic };
inline constexpr auto slow_path_names = make_names<SlowPath>({{SlowPath::fp64, "fp64"},
                                                              {SlowPath::div64, "div64"},
                                                              {SlowPath::narrow, "narrow"},
                                                              {SlowPath::generic, "generic"}});

/// What is counted, in the plural.
inline constexpr auto slow_path_meanings = make_names<SlowPath>(
    {{SlowPath::fp64, "double-precision instructions on widened floats"},
     {SlowPath::div64, "calls of the subroutines for 64-bit integer division"},
     {SlowPath::narrow, "narrow global loads and stores that 16-byte ones could replace if the address is aligned"},
     {SlowPath::generic, "generic loads and stores (LD, ST) that may reach shared memory"}});

/// How many instructions of each kind a kernel's machine code holds, however often they run.
struct SlowPathCounts {
    std::array<int, slow_path_names.entries.size()> counts{};

    [[nodiscard]] int operator[](SlowPath path) const { return counts.at(std::to_underlying(path)); }
    [[nodiscard]] int& operator[](SlowPath path) { return counts.at(std::to_underlying(path)); }
};

/// Of a code section for sm_70 or later, in which the subroutines for 64-bit division start at `divisions`.
[[nodiscard]] SlowPathCounts count_slow_paths(std::string_view code, const std::vector<std::uint64_t>& divisions,
                                              int capability);

/// A kernel that takes doubles is meant to calculate with them.
[[nodiscard]] SlowPathCounts for_signature(SlowPathCounts counts, std::string_view signature);

}  // namespace spillway
