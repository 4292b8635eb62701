#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/sweep/sweep_plan.hpp"

namespace spillway {

/// What a sweep keeps beside each point.
struct ScheduledPoint {
    const Series* series = nullptr;
    const Configuration* configuration = nullptr;
    const Series* reference = nullptr;    // the first series that must give the same output
    std::vector<std::size_t> same_build;  // the points that its compile serves, itself first; empty for the others
};

struct Schedule {
    std::vector<ScheduledPoint> points;  // as the points were asked for
    std::vector<std::size_t> order;
};

/// The series that share a reference come together, the source as written first, and each with its own build first:
/// that one is the reference, and likely quick. The tightest caps follow, whose long launches keep the GPU busy while
/// the rest compile.
[[nodiscard]] Schedule schedule_for(const SweepPlan& sweep_plan);

}  // namespace spillway
