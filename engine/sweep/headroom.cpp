#include "engine/sweep/headroom.hpp"

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/job/staging.hpp"
#include "engine/profile/counting.hpp"

namespace spillway {
namespace {

/// The lanes of a warp that read one address share a sector, and what threads ask for more than once may come from a
/// cache. So no more counts than the sectors that were needed, or than the memory that there is.
double least_traffic_bytes(const Counts& counts, const Capture& capture) {
    constexpr std::uint64_t sector_bytes = 32;
    const auto bytes_of = [&](bool is_store, std::uint64_t requested) {
        std::uint64_t needed = 0;
        for (const AccessCounts& access : counts.accesses)
            if (!access.is_shared && access.is_store == is_store) needed += sector_bytes * access.traffic.least;
        return std::min({requested, capture.memory_bytes(), counts.accesses.empty() ? requested : needed});
    };
    return static_cast<double>(bytes_of(false, counts.global_load_bytes) + bytes_of(true, counts.global_store_bytes));
}

Result<Headroom> measure_headroom(CompilePool& pool, Launcher& launcher, const Job& job, const Capture& capture,
                                  const std::stop_token& stop) {
    if (!capture.origin.usual_ns()) return fail(ErrorKind::failed, "Its launch was not timed.");
    SPILLWAY_LET(gpu, gpu_for(capture, launcher, stop));
    SPILLWAY_LET(ceilings, ceilings_of(pool, launcher, gpu, stop));
    SPILLWAY_LET(staged, stage(pool, launcher, job, gpu, stop));
    const auto& [build, kernel, plan, guesses, session] = staged;
    Timing untimed = plan.timing;
    untimed.samples = 0;
    if (const Outcome outcome =
            launcher.launch(Trial{{build.cubin, kernel.symbol, plan.call}, untimed, plan.tolerance}, stop);
        outcome.status != Status::ok)
        return fail(ErrorKind::failed,
                    fmt("Its source does not give the captured output, perhaps for lack of its build's flags. {}",
                        outcome.cause));
    SPILLWAY_LET(copy,
                 make_counting_copy(pool.toolchain(), build, kernel, plan.call.config, ProfileLevel::lines, stop));
    SPILLWAY_LET(counts, count_launch(launcher, copy, build, kernel, plan, stop));
    return headroom_of(counts, ceilings, capture, gpu);
}

}  // namespace

Headroom headroom_of(const Counts& counts, const Ceilings& ceilings, const Capture& capture, const Gpu& gpu) {
    const auto time_ns = static_cast<double>(std::max<std::uint64_t>(*capture.origin.usual_ns(), 1));
    const auto fraction_of = [&](std::uint64_t flops, std::optional<double> gflops) {
        return gflops ? static_cast<double>(flops) / *gflops / time_ns : 0;
    };
    double arithmetic = 0;
    double tensor_cores = 0;
    for (const FloatWork& work : counts.arithmetic) {
        const bool is_half = work.precision == Precision::half || work.precision == Precision::bfloat16;
        arithmetic = std::max(arithmetic, fraction_of(work.flops() - work.matrix_flops,
                                                      is_half                             ? ceilings.half_gflops
                                                      : work.precision == Precision::fp64 ? ceilings.double_gflops
                                                                                          : ceilings.single_gflops));
        tensor_cores += fraction_of(work.matrix_flops, is_half                             ? ceilings.tensor_half_gflops
                                                       : work.precision == Precision::tf32 ? ceilings.tensor_tf32_gflops
                                                                                           : std::nullopt);
    }
    const double traffic = least_traffic_bytes(counts, capture);
    const double memory = traffic / ceilings.memory_gb_per_s / time_ns;
    const auto [fraction, ceiling] = std::max(
        {std::pair(memory, Ceiling::memory), {arithmetic, Ceiling::arithmetic}, {tensor_cores, Ceiling::tensor_cores}});
    const bool may_stay_in_l2 = std::min(traffic, static_cast<double>(capture.memory_bytes())) <= gpu.l2_bytes;
    return {ceiling, fraction, std::max(0.0, 1 - std::max({may_stay_in_l2 ? 0 : memory, arithmetic, tensor_cores}))};
}

Result<Gpu> gpu_for(const Capture& capture, Launcher& launcher, const std::stop_token& stop) {
    SPILLWAY_LET(gpus, launcher.gpus(stop));
    const auto same = std::ranges::find(gpus, capture.origin.gpu, &Gpu::name);
    return same != gpus.end() ? *same : gpus.front();
}

ProgramSurvey survey_of(CaptureReport report) {
    ProgramSurvey survey{std::move(report)};
    for (const RecordedKernel& kernel : survey.report.recorded)
        survey.headrooms.push_back(
            {kernel.launches.empty() ? std::nullopt : find_kernel_source(kernel.launches[0].capture)});
    return survey;
}

void measure_headrooms(ProgramSurvey& survey, CompilePool& pool, Launcher& launcher, const std::stop_token& stop) {
    const std::vector<RecordedKernel>& recorded = survey.report.recorded;
    std::vector<Result<Job>> jobs(recorded.size(), cancelled());
    parallel_for(jobs.size(), [&](std::size_t i) {
        if (const auto& source = survey.headrooms[i].source)
            jobs[i] = job_for_capture(*source, recorded[i].launches[0].path, recorded[i].launches[0].capture);
        if (const auto build = jobs[i] ? compile_job(pool, *jobs[i], stop) : cancelled(); build && build->succeeded)
            std::ignore = pool.describe(jobs[i]->source, *build, stop);  // the cache keeps both
    });
    for (auto [job, kernel, entry] : std::views::zip(jobs, recorded, survey.headrooms))
        entry.headroom = job.and_then(
            [&](const Job& own) { return measure_headroom(pool, launcher, own, kernel.launches[0].capture, stop); });
}

}  // namespace spillway
