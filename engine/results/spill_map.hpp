#pragma once

#include <map>
#include <stop_token>
#include <vector>

#include "engine/compile/toolchain.hpp"
#include "engine/results/results.hpp"

namespace spillway {

/// The local loads and stores of each point that has a build; none where that could not be found out. Builds with
/// a stack frame are disassembled, each once.
[[nodiscard]] std::vector<std::optional<std::vector<LocalUse>>> find_local_uses(const Toolchain& toolchain,
                                                                                const std::vector<Point>& points,
                                                                                const std::stop_token& stop);

/// One source line's use of local memory for one cause, across the caps of a sweep.
struct SpillRow {
    Location location;
    LocalCause cause = LocalCause::spill;
    Cap first_cap;                  // the loosest cap at which it does
    std::vector<int> accesses;      // loads and stores in the code, for each cap
    std::optional<int> loop_depth;  // the deepest, at any cap
};

struct SpillMap {
    std::vector<std::size_t> points;  // one for each cap, the loosest first; none if the sweep did not map them
    std::vector<SpillRow> rows;       // the deepest in loops first, then those that start at a higher cap
};

/// For the variant and defines of `program`.
[[nodiscard]] SpillMap spill_map(const Results& results, const Configuration& program);

}  // namespace spillway
