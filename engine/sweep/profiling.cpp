#include "engine/sweep/profiling.hpp"

#include <algorithm>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/job/staging.hpp"
#include "engine/listing/profiled_lines.hpp"
#include "engine/sweep/results_builder.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway {
namespace {

Result<> check_same_gpu(const Results& results, const Gpu& gpu) {
    if (results.gpu && results.gpu->name == gpu.name && !results.is_recorded) return {};
    return bad_input(fmt("These results were not measured on this {}. Sweep again first.", gpu.name));
}

/// The points, in groups that share their buffers.
std::vector<std::vector<Point*>> by_series(const std::vector<Point*>& points) {
    std::vector<std::vector<Point*>> groups;
    for (Point* point : points) {
        const auto group = std::ranges::find(groups, point->configuration.series(),
                                             [](const auto& others) { return others.front()->configuration.series(); });
        (group == groups.end() ? groups.emplace_back() : *group).push_back(point);
    }
    return groups;
}

/// Those that ran soundly, and for themselves.
std::vector<Point*> launched_points(Results& results) {
    std::vector<Point*> points;
    for (Point& point : results.points)
        if (point.status == Status::ok && point.times && !point.same_as) points.push_back(&point);
    return points;
}

/// The points of one series, ready to be launched again.
struct StagedSeries {
    PreparedLaunch prepared;
    std::vector<Build> builds;
    std::vector<Launch> launches;
};

Result<StagedSeries> stage_series(CompilePool& pool, Launcher& launcher, const Results& results,
                                  const std::vector<Point*>& points, const Gpu& gpu, const std::stop_token& stop) {
    SPILLWAY_LET(job, job_of(results, {points.front()->configuration.series(), points.front()->kernel}));
    SPILLWAY_LET(prepared, stage(pool, launcher, job, gpu, stop));
    StagedSeries series{std::move(prepared)};
    for (const Point* point : points) {
        job.options.cap = point->configuration.cap;
        SPILLWAY_LET(build, point->build ? *point->build : compile_job(pool, job, stop));
        SPILLWAY_LET(launch, make_launch(build, series.prepared.plan.call));
        launch.call.config.shared_bytes += point->configuration.padding_bytes;
        series.builds.push_back(std::move(build));
        series.launches.push_back(std::move(launch));
    }
    return series;
}

Result<> sample_series(CompilePool& pool, Launcher& launcher, const Results& results, const std::vector<Point*>& points,
                       const Gpu& gpu, const std::stop_token& stop) {
    SPILLWAY_LET(series, stage_series(pool, launcher, results, points, gpu, stop));
    std::vector<Result<Listing>> listings(points.size());
    std::jthread disassembler([&] {
        parallel_for(points.size(), [&](std::size_t i) {
            listings[i] =
                find_kernel(series.builds[i], series.launches[i].call.kernel).and_then([&](const Kernel* kernel) {
                    return list_profiled_sass(pool.toolchain(), series.builds[i], *kernel, stop);
                });
        });
    });
    std::vector<Sampled> samples;
    for (const auto& [point, launch] : std::views::zip(points, series.launches)) {
        SPILLWAY_LET(sampled,
                     launcher.sample({launch, results.timing, point->times->median_ms, pool.toolchain().cupti}, stop));
        if (!sampled.why_not_sampled.empty())
            return fail(ErrorKind::missing, "No time by line. " + sampled.why_not_sampled);
        samples.push_back(std::move(sampled));
    }
    disassembler.join();
    for (const auto& [point, sampled, sass] : std::views::zip(points, samples, listings)) {
        SPILLWAY_TRY(sass);
        SPILLWAY_LET(profile, time_profile_of(sampled, *sass));
        point->profile = std::make_shared<const TimeProfile>(std::move(profile));
    }
    return {};
}

std::string listed(const std::vector<NamedCount>& counts) {
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [name, count] : counts)
        parts.push_back(fmt("{} {}", format_number(static_cast<double>(count)), name));
    return join(parts, ", ");
}

}  // namespace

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
    SPILLWAY_LET(ceilings, ceilings_of(pool, launcher, gpu, stop));
    results.ceilings = ceilings;
    return {};
}

Result<> add_hardware_counts(CompilePool& pool, const std::vector<std::string>& launch_worker, Results& results,
                             const Gpu& gpu, const std::stop_token& stop) {
    SPILLWAY_TRY(check_same_gpu(results, gpu));
    SPILLWAY_LET(ncu, find_ncu(pool.toolchain()));
    for (const auto& points : by_series(launched_points(results))) {
        Launcher launcher(launch_worker);
        SPILLWAY_LET(series, stage_series(pool, launcher, results, points, gpu, stop));

        const PreparedLaunch& prepared = series.prepared;
        SPILLWAY_LET(preparation, preparation_for(prepared.session, prepared.build, prepared.plan));
        SPILLWAY_LET(counts, read_hardware_counts({ncu, launch_worker, std::move(preparation),
                                                   std::move(series.launches), results.timing.cache},
                                                  stop));
        for (const auto& [point, own] : std::views::zip(points, counts)) {
            point->hardware = own;
            if (const std::string missing = missing_metrics(own); !missing.empty()) add_new(results.remarks, {missing});
        }
    }
    for (Point& point : results.points)
        if (point.same_as) point.hardware = results.points[*point.same_as].hardware;
    return {};
}

Result<> add_time_profiles(CompilePool& pool, Launcher& launcher, Results& results, const Gpu& gpu,
                           const std::stop_token& stop) {
    SPILLWAY_TRY(check_same_gpu(results, gpu));
    std::vector<Point*> points = launched_points(results);
    std::erase_if(points, [](const Point* point) { return point->configuration.padding_bytes > 0; });
    if (points.size() > max_profiled_points) {
        std::ranges::stable_sort(points, {}, [](const Point* point) { return point->times->median_ms; });
        points.resize(max_profiled_points);
        add_new(results.remarks, {fmt("Only the fastest {} points are profiled.", max_profiled_points)});
    }
    std::optional<Point>& as_written = results.default_point;
    const auto twin =
        as_written ? std::ranges::find(points, as_written->configuration, &Point::configuration) : points.end();
    const Point* swept_as_written = twin == points.end() ? nullptr : *twin;
    if (as_written && as_written->status == Status::ok && as_written->times && swept_as_written == nullptr)
        points.push_back(&*as_written);
    for (const auto& series : by_series(points))
        SPILLWAY_TRY(sample_series(pool, launcher, results, series, gpu, stop));
    if (swept_as_written != nullptr) as_written->profile = swept_as_written->profile;
    for (Point& point : results.points) {
        if (point.same_as) point.profile = results.points[*point.same_as].profile;
        if (!point.profile && as_written && point.configuration == as_written->configuration)
            point.profile = as_written->profile;
    }
    return {};
}

}  // namespace spillway
