#include "engine/sweep/profiling.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/job/staging.hpp"
#include "engine/profile/counting.hpp"
#include "engine/sweep/results_builder.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway {
namespace {

Result<> check_same_gpu(const Results& results, const Gpu& gpu) {
    if (results.gpu && results.gpu->name == gpu.name && !results.is_recorded) return {};
    return bad_input(fmt("These results were not measured on this {}. Sweep again first.", gpu.name));
}

/// For the points of one series, which share their buffers.
Result<std::vector<HardwareCounts>> read_series(CompilePool& pool, NsightJob job, const Results& results,
                                                const std::vector<std::size_t>& points, const Gpu& gpu,
                                                const std::stop_token& stop) {
    SPILLWAY_LET(series, job_of(results, {results.points[points.front()].configuration.series(),
                                          results.points[points.front()].kernel}));
    Launcher launcher(job.worker_command);
    SPILLWAY_LET(staged, stage(pool, launcher, series, gpu, stop));
    SPILLWAY_LET(preparation, preparation_for(gpu, staged.support_cubin, staged.build, staged.plan));
    job.preparation = std::move(preparation);
    for (const std::size_t index : points) {
        const Point& point = results.points[index];
        series.options.cap = point.configuration.cap;
        SPILLWAY_LET(build, point.build ? *point.build : compile_job(pool, series, stop));
        SPILLWAY_LET(launch, make_launch(build, staged.plan.call));
        launch.call.config.shared_bytes += point.configuration.padding_bytes;
        job.launches.push_back(std::move(launch));
    }
    return read_hardware_counts(job, stop);
}

std::string listed(const std::vector<NamedCount>& counts) {
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [name, count] : counts)
        parts.push_back(fmt("{} {}", format_number(static_cast<double>(count)), name));
    return join(parts, ", ");
}

}  // namespace

Result<Counts> profile_job(CompilePool& pool, Launcher& launcher, const Job& job, const Gpu& gpu,
                           const std::stop_token& stop) {
    SPILLWAY_LET(staged, stage(pool, launcher, job, gpu, stop));
    const auto& [build, kernel, plan, guesses, support] = staged;
    SPILLWAY_LET(copy,
                 make_counting_copy(pool.toolchain(), build, kernel, plan.call.config, ProfileLevel::lines, stop));
    SPILLWAY_LET(counts, count_launch(launcher, copy, build, kernel, plan, stop));
    if (const auto remark = disagreement(plan.work.flops, static_cast<double>(counts.flops())))
        counts.remarks.push_back(*remark);
    if (!guesses.empty()) counts.remarks.push_back(fmt("The launch is partly guessed: {}.", join(guesses, "; ")));
    return std::move(counts);
}

std::vector<Finding> findings_on(const Inspection& inspection, const Gpu* gpu, const Counts* counts,
                                 std::optional<MeasuredStep> step) {
    if (inspection.kernel == nullptr) return {};
    return findings_for({inspection.job.source, *inspection.build, *inspection.kernel, inspection.sass.get(),
                         inspection.config, inspection.plan.get(), gpu, counts, step, inspection.interface.get()});
}

std::optional<MeasuredStep> measured_step(const Results& results, const Point& point) {
    const auto is_measured = [](const Point& each) {
        return each.status == Status::ok && each.times && each.occupancy;
    };
    if (!is_measured(point)) return std::nullopt;
    std::optional<MeasuredStep> step;
    for (const Point& other : results.points)
        if (other.configuration.series() == point.configuration.series() && other.configuration.padding_bytes == 0 &&
            is_measured(other) && other.occupancy->fraction > point.occupancy->fraction &&
            (!step || other.resources->registers > step->step_registers))
            step = {point.times->median_ms, other.resources->registers, other.times->median_ms};
    return step;
}

std::string describe(const Counts& counts) {
    std::vector<NamedCount> precisions;
    precisions.reserve(counts.arithmetic.size());
    for (const FloatWork& part : counts.arithmetic)
        precisions.push_back({precision_names[part.precision], part.flops()});
    std::string text = fmt("{} FLOP", format_number(static_cast<double>(counts.flops())));
    if (!precisions.empty()) text += fmt(" ({})", precisions.size() == 1 ? precisions[0].name : listed(precisions));
    if (!counts.matrix_flops.empty()) text += ", of which " + listed(counts.matrix_flops);
    text += fmt("; {} integer operations; {} loaded from global memory and {} stored, as requested by threads.",
                format_number(static_cast<double>(counts.integer_operations)), format_bytes(counts.global_load_bytes),
                format_bytes(counts.global_store_bytes));
    if (!counts.not_understood.empty())
        text += fmt(" Not understood, and so not in these figures: {}.", listed(counts.not_understood));
    for (const std::string& remark : counts.remarks) text += " " + remark;
    return text;
}

Result<> add_ceilings(CompilePool& pool, Launcher& launcher, Results& results, const Gpu& gpu,
                      const std::stop_token& stop) {
    SPILLWAY_TRY(check_same_gpu(results, gpu));
    const auto cached = cached_ceilings(gpu);
    SPILLWAY_LET(ceilings, cached ? *cached : measure_ceilings(pool, launcher, gpu, stop));
    results.ceilings = ceilings;
    return {};
}

Result<> add_hardware_counts(CompilePool& pool, const std::vector<std::string>& launch_worker, Results& results,
                             const Gpu& gpu, const std::stop_token& stop) {
    SPILLWAY_TRY(check_same_gpu(results, gpu));
    SPILLWAY_LET(ncu, find_ncu(pool.toolchain()));
    std::vector<std::vector<std::size_t>> groups;
    for (std::size_t i = 0; i < results.points.size(); ++i) {
        const Point& point = results.points[i];
        if (point.status != Status::ok || point.same_as) continue;
        if (groups.empty() ||
            results.points[groups.back().front()].configuration.series() != point.configuration.series())
            groups.emplace_back();
        groups.back().push_back(i);
    }
    for (const auto& points : groups) {
        SPILLWAY_LET(counts,
                     read_series(pool, {.ncu = ncu, .worker_command = launch_worker, .cache = results.timing.cache},
                                 results, points, gpu, stop));
        for (std::size_t i = 0; i < points.size(); ++i) {
            results.points[points[i]].hardware = counts[i];
            if (const std::string missing = missing_metrics(counts[i]); !missing.empty())
                add_new(results.remarks, {missing});
        }
    }
    for (Point& point : results.points)
        if (point.same_as) point.hardware = results.points[*point.same_as].hardware;
    return {};
}

}  // namespace spillway
