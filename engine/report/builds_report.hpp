#pragma once

#include "engine/project/project_listing.hpp"
#include "engine/sweep/comparison.hpp"
#include "engine/table/json_values.hpp"

namespace spillway {

struct ComparedBuild {
    std::string label;
    Inspection inspection;  // with the listing that is compared
    TimedBuild timed;
};

/// What `diff` says of two builds of a kernel.
struct BuildsReport {
    const ComparedBuild& a;
    const ComparedBuild& b;
    Listed listed;
    const Listing& before;
    const Listing& after;
    std::vector<DiffRow> rows;
    std::vector<MixEntry> mix;
};

[[nodiscard]] BuildsReport compare_builds(const ComparedBuild& a, const ComparedBuild& b, Listed listed);
[[nodiscard]] Json builds_report_json(const BuildsReport& report);
[[nodiscard]] std::string builds_report_text(const BuildsReport& report);

}  // namespace spillway
