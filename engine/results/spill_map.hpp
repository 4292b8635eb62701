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

/// One build of a program.
struct SpillColumn {
    Cap cap;
    std::vector<LocalUse> uses;
    std::optional<std::size_t> point;  // none if it is not the sweep's
};

struct SpillMap {
    std::vector<SpillColumn> columns;  // one for each cap, the loosest first
    std::vector<SpillRow> rows;        // the deepest in loops first, then those that start at a higher cap
};

/// For the variant and defines of `program`. None if the sweep did not map them.
[[nodiscard]] std::vector<SpillColumn> spill_columns(const Results& results, const Configuration& program);
/// Of two columns with one cap, the first counts.
[[nodiscard]] SpillMap spill_map(std::vector<SpillColumn> columns);

}  // namespace spillway
