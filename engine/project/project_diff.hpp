#pragma once

#include "engine/project/kernel_list.hpp"

namespace spillway {

enum class Trend {
    worse,
    added,
    removed,
    better,
    code_differs,  // though its figures are the same
};
inline constexpr auto trend_names = make_names<Trend>({{Trend::worse, "worse"},
                                                       {Trend::added, "added"},
                                                       {Trend::removed, "removed"},
                                                       {Trend::better, "better"},
                                                       {Trend::code_differs, "code_differs"}});

struct KernelChange {
    Trend trend = Trend::worse;
    ProjectKernel before;             // null for one that is added
    ProjectKernel after;              // null for one that is removed
    std::optional<double> occupancy;  // after, in a launch that compares with the one before
    bool began_to_spill = false;
    bool stopped_spilling = false;

    [[nodiscard]] const ProjectKernel& either() const { return after.kernel != nullptr ? after : before; }
    [[nodiscard]] double occupancy_gain() const;
};

struct ProjectDiff {
    std::vector<KernelChange> changes;  // the worst first
    std::size_t unchanged = 0;
};

/// More spills, more local memory or less occupancy make a kernel worse, whatever else got better. Failing those and
/// their opposites, registers decide, and then shared memory. A file that is broken on one side is left out on both.
[[nodiscard]] ProjectDiff diff_projects(const Project& before, const Project& after);

}  // namespace spillway
