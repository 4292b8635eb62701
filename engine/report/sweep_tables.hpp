#pragma once

#include "engine/job/inspection.hpp"
#include "engine/results/results.hpp"
#include "engine/results/spill_map.hpp"
#include "engine/sweep/parameters.hpp"
#include "engine/table/table.hpp"

namespace spillway {

enum class PointsLayout {
    resources_first,  // in the order of ptxas's report
    times_first,      // for a narrow view; the status names the fastest
    window,           // the same, with a column for each varied parameter, and without the notes that many points share
};

[[nodiscard]] Table points_table(const Results& results, PointsLayout layout);

/// The points with unrounded figures, under the names that the results file has for them.
[[nodiscard]] Table exact_points_table(const Results& results);

[[nodiscard]] Table effects_table(const std::vector<ParameterEffect>& effects);

[[nodiscard]] Table spills_table(const SpillMap& map, const Source& source);

/// One for each program whose local loads and stores were mapped, if it has any.
[[nodiscard]] std::vector<ReportSection> spills_tables(const Results& results);

struct VariantBuild {
    std::string name;
    std::optional<Result<Inspection>> build;  // none while it compiles
};

/// With the times of those that `results` measured as they are now.
[[nodiscard]] Table variants_table(const std::vector<VariantBuild>& builds, Cap cap, const Results* results);

}  // namespace spillway
