// How the measurer puts the sources of its points through the checks.

#include <algorithm>
#include <cmath>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/sweep/measurer.hpp"
#include "engine/sweep/parameters.hpp"
#include "engine/sweep/results_builder.hpp"
#include "engine/verify/race_check.hpp"

namespace spillway {
namespace {

Result<AssembledBoundsCopy> bounds_copy_of(const Toolchain& toolchain, const Build& build, const Call& call,
                                           const std::stop_token& stop) {
    SPILLWAY_LET(kernel, find_kernel(build, call.kernel));
    return make_bounds_copy(toolchain, build, *kernel, call.config, stop);
}

}  // namespace

std::vector<Entry> Measurer::lacking(Check check, std::span<const Entry> entries) {
    // The bounds check also tells where a kernel that faulted, or gave another output, went astray.
    const auto rank = [&](const Entry& entry) {
        const Point& point = results_.point(entry.index);
        const bool has_run = point.status == Status::mismatch || point.status == Status::fault;
        if (point.same_as || point.configuration.padding_bytes > 0) return 3;
        return point.status == Status::ok ? 0 : has_run && check == Check::bounds ? 1 : 3;
    };
    std::vector<Entry> found;
    std::map<const MeasuredSeries*, std::size_t> places;
    for (const Entry& entry : entries) {
        const MeasuredSeries& series = record_of(*entry.series);
        if (rank(entry) == 3 || !series.checks.lacks(check) || series.checks.failure() != nullptr) continue;
        const auto [place, is_new] = places.try_emplace(&series, found.size());
        if (is_new) found.push_back(entry);
        if (rank(entry) < rank(found[place->second])) found[place->second] = entry;
    }
    return found;
}

void Measurer::record_judgement(const Series& series, Check check, Judgement judgement) {
    MeasuredSeries& measured = record_of(series);
    const Judgement& kept = measured.checks.judgements.insert_or_assign(check, std::move(judgement)).first->second;
    const auto indices = std::views::keys(measured.points);
    results_.change(std::vector(indices.begin(), indices.end()), [&](Results& results) {
        add_new(results.remarks, kept.remarks);
        for (const auto& [index, coverage] : measured.points)
            record_checks(results.points[index], measured.checks, coverage);
    });
}

void Measurer::prefetch_checks(Entry entry) {
    if (!sweep_plan_.session || entry.series->plan() == nullptr) return;
    record_of(*entry.series).bounds_copy = std::async(
        std::launch::async, [this, build = results_.point(entry.index).build, call = entry.series->plan()->call] {
            return bounds_copy_of(toolchain_, *build, call, stop_);
        });
}

Result<> Measurer::check_bounds(std::span<const Entry> entries) {
    const std::vector<Entry> all = lacking(Check::bounds, entries);
    for (const auto batch : all | std::views::chunk(4 * core_count())) {
        std::vector<std::future<Result<AssembledBoundsCopy>>> prefetched;
        for (const Entry& entry : batch) prefetched.push_back(std::move(record_of(*entry.series).bounds_copy));
        std::vector<Result<AssembledBoundsCopy>> copies(batch.size());
        parallel_for(copies.size(), [&](std::size_t i) {
            const Entry& entry = batch[static_cast<std::ptrdiff_t>(i)];
            copies[i] = prefetched[i].valid() ? prefetched[i].get()
                                              : bounds_copy_of(toolchain_, *results_.point(entry.index).build,
                                                               entry.series->plan()->call, stop_);
        });
        for (const auto& [entry, copy] : std::views::zip(batch, copies)) {
            Group& group = group_of(*entry.series);
            const LaunchPlan& plan = *entry.series->plan();
            SPILLWAY_TRY(prepare(group));
            SPILLWAY_LET(launch, launch_of(entry));
            if (!group.bounds_check) group.bounds_check.emplace(launcher_, stop_);
            auto [judgement, is_captured_launch] = group.bounds_check->judge(copy, launch, plan);
            if (is_over()) return cancelled();
            record_of(*entry.series).checks.is_captured_launch = is_captured_launch;
            record_judgement(*entry.series, Check::bounds, std::move(judgement));
        }
    }
    return {};
}

Result<> Measurer::check_data(std::span<const Entry> entries) {
    const std::vector<Entry> all = lacking(Check::second_data, entries);
    if (all.empty()) return {};
    Group& group = group_of(*all.front().series);
    SPILLWAY_TRY(prepare(group));
    if (const LaunchPlan& plan = *group.first.plan(); !group.data_check) {
        const bool is_timed_itself = !plan.reference || plan.reference->kernel == plan.call.kernel;
        group.data_check.emplace(launcher_, plan,
                                 plan.capture      ? plan.capture->time_in_program_ms
                                 : is_timed_itself ? group.reference_ms
                                                   : std::nullopt,
                                 stop_);
    }
    std::vector<Launch> launches;
    for (const Entry& entry : all) {
        SPILLWAY_LET(launch, launch_of(entry));
        launches.push_back(std::move(launch));
    }
    SPILLWAY_LET(judged, group.data_check->judge(launches));
    for (const auto& [entry, judgements] : std::views::zip(all, judged)) {
        record_judgement(*entry.series, Check::written, judgements.written);
        record_judgement(*entry.series, Check::second_data, judgements.second_data);
    }
    return {};
}

Judgement Measurer::judge_races_of(Entry entry) {
    const GpuSession& session = *sweep_plan_.session;
    Group& group = group_of(*entry.series);
    const auto of_reference = [&]() -> Result<RaceOutcome> {
        const Series& series = group.first.plan()->reference ? group.first : *group.reference;
        const LaunchPlan& plan = *series.plan();
        if (plan.capture) return find_captured_races(toolchain_, launcher_, session, plan, stop_);
        return find_races(toolchain_, launcher_, session, *series.default_build, plan,
                          plan.reference.value_or(plan.call), stop_);
    };
    const LaunchPlan& plan = *entry.series->plan();
    return judge_races(
        find_races(toolchain_, launcher_, session, *results_.point(entry.index).build, plan, plan.call, stop_), [&] {
            if (!group.reference_races) group.reference_races = of_reference();
            return *group.reference_races;
        });
}

Result<> Measurer::check_races(std::span<const Entry> entries) {
    const auto check = [&](Entry entry) -> Result<> {
        Judgement judgement = judge_races_of(entry);
        if (is_over()) return cancelled();
        record_judgement(*entry.series, Check::races, std::move(judgement));
        return {};
    };
    for (const Entry& entry : lacking(Check::races, entries))
        if (request_.is_bare || record_of(*entry.series).checks.role != Role::changed) SPILLWAY_TRY(check(entry));

    // Each takes seconds, so the others are checked only until one of them may be named fastest.
    constexpr int most_leaders = 4;
    for (int leaders = 0; leaders < most_leaders; ++leaders) {
        const auto cost = [&](const Entry& entry) {
            const Point& point = results_.point(entry.index);
            return !point.same_as && may_be_named(point) ? cost_of(point).value_or(HUGE_VAL) : HUGE_VAL;
        };
        const Entry leader = std::ranges::min(entries, {}, cost);
        if (cost(leader) == HUGE_VAL || !record_of(*leader.series).checks.lacks(Check::races)) break;
        SPILLWAY_TRY(check(leader));
    }
    return {};
}

}  // namespace spillway
