#include "engine/sweep/kernel_profile.hpp"

#include <future>

#include "engine/base/text.hpp"
#include "engine/job/staging.hpp"
#include "engine/listing/profiled_lines.hpp"
#include "engine/profile/counting.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway {

Result<KernelProfile> profile_job(CompilePool& pool, Launcher& launcher, const Job& job, const Gpu& gpu,
                                  const std::stop_token& stop, WithCounts with_counts) {
    const Toolchain& toolchain = pool.toolchain();
    SPILLWAY_LET(staged, stage(pool, launcher, job, gpu, stop));
    if (LaunchPlan& own = staged.plan; own.matches_cache)
        own.timing.cache =
            replay_original(launcher, {own.timing, own.tolerance}, own.capture->time_in_program_ms, stop).cache;
    const auto& [build, kernel, plan, guesses, session] = staged;
    // These two take the CPU about as long as sampling takes the GPU.
    auto listing = std::async(std::launch::async, [&] { return list_profiled_sass(toolchain, build, kernel, stop); });
    auto copying = std::async(std::launch::async, [&]() -> Result<CountingCopy> {
        if (with_counts == WithCounts::no) return fail(ErrorKind::missing, "Counts were not asked for.");
        return make_counting_copy(toolchain, build, kernel, plan.call.config, ProfileLevel::lines, stop);
    });
    SPILLWAY_LET(
        sampled,
        launcher.sample({{build.cubin, kernel.symbol, plan.call}, plan.timing, std::nullopt, toolchain.cupti}, stop));
    const Result<Listing> sass = listing.get();
    KernelProfile profile{copying.get().and_then([&](const CountingCopy& copy) {
                              return count_launch(launcher, copy, build, kernel, plan, stop);
                          }),
                          sass.and_then([&](const Listing& listed) { return time_profile_of(sampled, listed); }),
                          sampled.time_ms};
    if (stop.stop_requested()) return cancelled();
    if (!profile.counts) return profile;
    Counts& counts = *profile.counts;
    if (sass) profile.issue_cycles = issue_cycles_of(counts, *sass);
    if (const auto remark = disagreement(plan.work.flops, static_cast<double>(counts.flops())))
        counts.remarks.push_back(*remark);
    if (!guesses.empty()) counts.remarks.push_back(fmt("The launch is partly guessed: {}.", join(guesses, "; ")));
    return profile;
}

LineProfile& LineProfile::operator+=(const LineProfile& more) {
    if (counts && more.counts) *counts += *more.counts;
    if (time && more.time) *time += *more.time;
    if (issue_cycles && more.issue_cycles) *issue_cycles += *more.issue_cycles;
    return *this;
}

std::vector<LineProfile> lines_of(const KernelProfile& profile) {
    std::map<Location, LineProfile> lines;
    const auto at = [&](const Location& location) -> LineProfile& {
        const LineProfile idle{location, profile.counts ? std::optional(LineCounts{location}) : std::nullopt,
                               profile.time ? std::optional(TimeShare{}) : std::nullopt,
                               profile.issue_cycles ? std::optional(0.0) : std::nullopt};
        return lines.try_emplace(location, idle).first->second;
    };
    if (profile.counts)
        for (const LineCounts& line : profile.counts->lines) at(line.location).counts = line;
    if (profile.time)
        for (const auto& [line, share] : profile.time->lines) at(line).time = share;
    if (profile.issue_cycles)
        for (const auto& [line, cycles] : profile.issue_cycles->lines) at(line).issue_cycles = cycles;
    const auto found = std::views::values(lines);
    return {found.begin(), found.end()};
}

std::vector<Finding> findings_on(const Inspection& inspection, const Gpu* gpu, const Counts* counts,
                                 const TimeProfile* time, std::optional<MeasuredStep> step) {
    if (inspection.kernel == nullptr) return {};
    return findings_for({inspection.job.source, *inspection.build, *inspection.kernel, inspection.sass.get(),
                         inspection.config, inspection.plan.get(), gpu, counts, step, inspection.interface.get(), time,
                         inspection.pressure.get()});
}

}  // namespace spillway
