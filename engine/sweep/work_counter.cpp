#include "engine/sweep/work_counter.hpp"

#include <algorithm>

#include "engine/base/text.hpp"

namespace spillway {

WorkCounter::WorkCounter(const Toolchain& toolchain, const std::vector<const Series*>& series,
                         const std::stop_token& stop)
    : stop_(stop) {
    std::vector<std::pair<const Series*, std::promise<Result<CountingCopy>>>> wanted;
    for (const Series* each : series)
        if (each->plan() != nullptr)
            copies_[each] = wanted.emplace_back(each, std::promise<Result<CountingCopy>>()).second.get_future();
    maker_ = std::jthread([&toolchain, stop, wanted = std::move(wanted)](const std::stop_token& done) mutable {
        for (auto& [each, copy] : wanted)
            copy.set_value(done.stop_requested() || stop.stop_requested()
                               ? cancelled()
                               : make_counting_copy(toolchain, *each->default_build, *each->kernel,
                                                    each->plan()->call.config, ProfileLevel::totals, stop));
    });
}

std::optional<SeriesCount> WorkCounter::count(Launcher& launcher, const Series& series) {
    auto copy = copies_.extract(&series);
    if (!copy) return std::nullopt;
    const auto counts = copy.mapped().get().and_then([&](const CountingCopy& made) {
        return count_launch(launcher, made, *series.default_build, *series.kernel, *series.plan(), stop_);
    });
    const Work& declared = series.plan()->work;
    if (!counts) {
        const bool is_missed = declared == Work{} && counts.error().kind != ErrorKind::cancelled && !launcher.loss();
        return is_missed ? SeriesCount{.remarks = {"FLOP were not counted. " + counts.error().message}} : SeriesCount{};
    }

    SeriesCount count{work_in(*counts)};
    std::vector<std::string> unknown;
    for (const NamedCount& instruction : counts->not_understood) unknown.push_back(instruction.name);
    if (!unknown.empty() && !declared.flops && counts->flops() > 0)
        count.remarks.push_back(
            fmt("The count of FLOP leaves out what it does not understand: {}.", join(unknown, ", ")));
    if (const auto remark = disagreement(declared.flops, count.work->flops); remark && unknown.empty())
        count.remarks.push_back(*remark);
    return count;
}

CountedWork work_in(const Counts& counts) {
    return {static_cast<double>(counts.flops()),
            static_cast<double>(counts.global_load_bytes + counts.global_store_bytes)};
}

void record_count(Results& results, std::span<const std::size_t> points, const SeriesCount& count) {
    for (const std::string& remark : count.remarks)
        if (!std::ranges::contains(results.remarks, remark)) results.remarks.push_back(remark);
    if (!count.work) return;
    for (const std::size_t index : points) {
        Point& point = results.points[index];
        point.counted = count.work;
        point.flops_are_counted = !point.work.flops && count.work->flops > 0;
        if (point.flops_are_counted) point.work.flops = count.work->flops;
    }
}

}  // namespace spillway
