#include "engine/sweep/schedule.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

namespace spillway {

Schedule schedule_for(const SweepPlan& sweep_plan) {
    std::vector<ScheduledPoint> points;
    std::vector<const Series*> references;
    const auto own = std::ranges::find(sweep_plan.series, sweep_plan.default_point.series(),
                                       [](const Series& series) { return series.configuration.series(); });
    const Series* first = own != sweep_plan.series.end() ? &*own : &sweep_plan.series.front();
    if (first->plan() != nullptr) references.push_back(first);
    for (const Series& series : sweep_plan.series) {
        auto reference =
            std::ranges::find_if(references, [&](const Series* other) { return share_reference(*other, series); });
        if (reference == references.end()) reference = references.insert(reference, &series);
        for (const Configuration& configuration : series.points)
            points.push_back({&series, &configuration, *reference});
    }
    std::vector<std::size_t> order(points.size());
    std::ranges::iota(order, std::size_t{0});
    std::ranges::stable_sort(order, {}, [&](std::size_t i) {
        const ScheduledPoint& scheduled = points[i];
        const Cap cap = scheduled.configuration->cap;
        const bool is_tight =
            cap && scheduled.series->kernel != nullptr && *cap < scheduled.series->kernel->resources.registers;
        const int stage = cap == scheduled.series->job.options.cap ? 0 : is_tight ? 1 : 2;
        return std::tuple(scheduled.reference != first, scheduled.reference, scheduled.series != first,
                          scheduled.series, scheduled.configuration->padding_bytes, stage,
                          is_tight ? *cap : -cap_rank(cap));
    });
    std::map<std::pair<const Build*, Cap>, std::size_t> builds;
    for (const std::size_t i : order)
        points[builds.try_emplace({points[i].series->default_build.get(), points[i].configuration->cap}, i)
                   .first->second]
            .same_build.push_back(i);
    return {std::move(points), std::move(order)};
}

}  // namespace spillway
