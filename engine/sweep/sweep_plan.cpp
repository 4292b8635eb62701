#include "engine/sweep/sweep_plan.hpp"

#include <algorithm>
#include <limits>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/device/gpu.hpp"
#include "engine/job/arch_guards.hpp"
#include "engine/job/inspection.hpp"
#include "engine/job/launching.hpp"
#include "engine/sweep/resuming.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway {
namespace {

/// Without launch bounds, ptxas would take shared memory for the spills of 1,024 threads.
Result<> bound_threads(CompilePool& pool, const SweepRequest& request, Configuration& configuration,
                       const std::stop_token& stop) {
    SPILLWAY_LET(job, with_configuration(request.job, {.variant = configuration.variant,
                                                       .defines = configuration.defines,
                                                       .choices = configuration.choices}));
    SPILLWAY_LET(seen, inspect_kernel(pool, job, stop));
    if (leading_integer(seen.build->compiler_version) < 13)
        return fail(ErrorKind::missing, "Spilling to shared memory needs CUDA 13. Name such a toolkit with --toolkit.");
    const EntryPoint& entry = seen.kernel->entry;
    if (entry.dynamic_shared)
        return bad_input(
            "A kernel with dynamic shared memory cannot spill to shared memory. Sweep without that option.");
    if (entry.max_threads || entry.max_registers || !seen.config) return {};
    int threads = request.axes.blocks.empty() ? threads_in(seen.config->block) : 0;
    for (const Dim3& block : request.axes.blocks) threads = std::max(threads, threads_in(block));
    configuration.edit.attribute = fmt("__launch_bounds__({})", threads);
    return {};
}

Result<std::vector<Series>> compile_programs(CompilePool& pool, const SweepRequest& request,
                                             const std::stop_token& stop) {
    SPILLWAY_LET(configurations, request.earlier ? programs_in(*request.earlier) : programs_of(request.axes));
    std::vector<Series> programs;
    for (Configuration& configuration : configurations) {
        if (configuration.edit.spills_to_shared && configuration.edit.attribute.empty())
            SPILLWAY_TRY(bound_threads(pool, request, configuration, stop));
        SPILLWAY_LET(job, with_configuration(request.job, configuration));
        programs.push_back({configuration, as_built(std::move(job))});
    }
    std::vector<Job> jobs(programs.size());
    std::ranges::transform(programs, jobs.begin(), &Series::job);
    auto builds = compile_with_one_compiler(pool, jobs, stop);
    if (stop.stop_requested()) return cancelled();
    if (std::ranges::none_of(builds, &Result<Build>::has_value)) return std::unexpected(builds.front().error());

    for (std::size_t i = 0; i < builds.size(); ++i) {
        Series& program = programs[i];
        if (!builds[i]) builds[i] = Build{.diagnostics = {{.message = builds[i].error().message}}};
        program.default_build = std::make_shared<const Build>(std::move(*builds[i]));
        SPILLWAY_TRY(check_defines_hold(program, request.job.options));
        if (!program.default_build->succeeded) continue;
        const auto kernel = find_kernel(*program.default_build, program.job.kernel);
        if (!kernel && !program.configuration.variant.empty())
            return bad_input(fmt("In the variant '{}': {}", program.configuration.variant, kernel.error().message));
        SPILLWAY_TRY(kernel);
        program.kernel = *kernel;
        program.guard_notes = explain_empty_kernels(pool, program.job, *program.default_build, {*kernel}, stop);
    }
    return programs;
}

Planning plan_whole(const Job& job, const Series& series, const Outline& outline, const Interface& interface,
                    const Target& target) {
    return plan_launch(job.experiment, subject_for(*series.default_build, *series.kernel, outline, interface, target));
}

/// A file is often written where there is no GPU, and its slips should not wait to be found on one.
void plan_for_any_gpu(Series& series, const Outline& outline, const Interface& interface) {
    const auto plan_for = [&](int multiprocessors) {
        const Target any_gpu{{.multiprocessors = multiprocessors}, std::numeric_limits<std::uint64_t>::max()};
        return plan_whole(series.job, series, outline, interface, any_gpu).plan;
    };
    const auto plan = plan_for(1);
    if (!plan) series.remark = "A launch would be refused. " + plan.error().message;
    // A grid that is in terms of the GPU's size is not known.
    const auto larger = plan ? plan_for(2) : plan;
    if (auto& config = series.planning->config; config && plan && larger && larger->call.config == plan->call.config)
        std::tie(config->grid, config->cluster) = std::tie(plan->call.config.grid, plan->call.config.cluster);
}

/// A kernel may be right only with the block that it was written for, so that one's output is the reference.
void refer_to_own_block(LaunchPlan& plan, const Series& program, const Outline& outline, const Interface& interface,
                        const Target& target) {
    if (plan.reference || plan.capture || !program.job.experiment.has_block()) return;
    if (const auto own = plan_whole(program.job, program, outline, interface, target).plan;
        own && own->workload == plan.workload)
        plan.reference = own->call;
}

/// The program with each block.
Result<std::vector<Series>> series_of(CompilePool& pool, const SweepRequest& request, const Series& program,
                                      const std::optional<Target>& target, const std::stop_token& stop) {
    SweepAxes axes = request.axes;
    auto& blocks = axes.blocks;
    if (const Configuration& own = program.configuration; axes.allowed) {  // its edit may have gained launch bounds
        std::erase_if(*axes.allowed, [&](const Configuration& each) {
            return each.variant != own.variant || each.defines != own.defines || each.choices != own.choices ||
                   each.edit.spills_to_shared != own.edit.spills_to_shared;
        });
        std::erase_if(blocks, [&](const Dim3& block) {
            return !std::ranges::contains(*axes.allowed, block, &Configuration::block);
        });
        for (Configuration& each : *axes.allowed) each.edit = program.configuration.edit;
    }
    std::vector<Series> all(std::max<std::size_t>(blocks.size(), 1), program);
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        all[i].configuration.block = blocks[i];
        SPILLWAY_LET(job, with_configuration(request.job, all[i].configuration));
        all[i].job = as_built(std::move(job));
    }

    std::vector<std::optional<LaunchConfig>> configs(all.size());
    if (program.kernel != nullptr) {
        const auto interface = target || needs_interface(program)
                                   ? pool.describe(program.job.source, *program.default_build, stop)
                                   : cancelled();
        if (target) SPILLWAY_TRY(interface);
        const Outline outline = outline_of(program.job.source, program.job.options.include_folders);
        for (std::size_t i = 0; i < all.size(); ++i) {
            plan_series(all[i], request, outline, interface ? &*interface : nullptr, target);
            if (auto& plan = all[i].planning->plan; plan && target && all[i].configuration.block)
                refer_to_own_block(*plan, program, outline, *interface, *target);
            configs[i] = all[i].planning->config;
        }
    }
    auto points =
        points_of(axes, program.configuration, request.job.options.arch,
                  program.kernel != nullptr ? program.kernel->resources : Resources{}, configs, target.has_value());
    for (std::size_t i = 0; i < all.size(); ++i)
        all[i].points = request.earlier ? points_in(*request.earlier, all[i].configuration) : std::move(points[i]);
    return all;
}

/// A gain is over the source as written, so that is launched even where it is none of the points.
Result<> add_default_point(CompilePool& pool, SweepRequest request, const Series& program, const Target& target,
                           SweepPlan& sweep_plan, const std::stop_token& stop) {
    request.axes = {.caps = std::vector{program.job.options.cap}};
    SPILLWAY_LET(own, sweep_plan.series.front().configuration.block ? series_of(pool, request, program, target, stop)
                                                                    : std::vector{sweep_plan.series.front()});
    if (own.front().plan() == nullptr) return {};
    auto series = std::ranges::find_if(sweep_plan.series, [&](const Series& other) {
        return other.configuration.program() == program.configuration && other.plan() != nullptr &&
               other.plan()->call == own.front().plan()->call;
    });
    if (series == sweep_plan.series.end()) {
        own.front().points.clear();
        series = sweep_plan.series.insert(series, std::move(own.front()));
    }
    sweep_plan.default_point = series->configuration;
    sweep_plan.default_point.cap = program.job.options.cap;
    sweep_plan.default_is_extra = !std::ranges::contains(series->points, sweep_plan.default_point);
    if (sweep_plan.default_is_extra) series->points.push_back(sweep_plan.default_point);
    return {};
}

/// A fault in the experiment file spoils every series. One that spoils only some marks their points.
Result<> check_plans(const std::vector<Series>& all) {
    Result<> status;
    for (const Series& series : all) {
        if (series.plan() != nullptr) return {};
        if (series.planning && status) status = std::unexpected(series.planning->plan.error());
    }
    return status;
}

}  // namespace

Result<> check_defines_hold(const Series& program, const CompileOptions& common) {
    for (const Define& define : program.job.options.defines) {
        if (std::ranges::contains(common.defines, define) &&
            !std::ranges::contains(program.configuration.defines, define))
            continue;
        for (const Diagnostic& diagnostic : program.default_build->diagnostics)
            if (diagnostic.kind == DiagnosticKind::redefined_macro && diagnostic.subject == define.name)
                return bad_input(
                    fmt("{0}:{1}: this defines {2} again, so it cannot be varied. Put the line between "
                        "#ifndef {2} and #endif.",
                        fs::path(diagnostic.file).filename().string(), diagnostic.line.value_or(0), define.name));
    }
    return {};
}

bool needs_interface(const Series& series) {
    return !series.job.experiment.settings.empty() || series.kernel->entry.tensor_maps || series.kernel->entry.textures;
}

void plan_series(Series& series, const SweepRequest& request, const Outline& outline, const Interface* interface,
                 const std::optional<Target>& target) {
    series.planning = target ? plan_whole(series.job, series, outline, *interface, *target)
                             : plan_launch(series.job.experiment, {*series.default_build, *series.kernel, outline});
    if (!target && interface != nullptr) plan_for_any_gpu(series, outline, *interface);
    auto& plan = series.planning->plan;
    if (!plan) return;
    request.override_timing(*plan);
    if (const LaunchConfig& config = plan->call.config;
        target && plan->capture && series.configuration == Configuration{} && !config.blocks_are_clusters &&
        (config.block != plan->capture->config.block || config.grid != plan->capture->config.grid))
        series.remark = fmt("[launch] makes the grid {} and the block {}, where the captured launch had {} and {}.",
                            to_string(config.grid), to_string(config.block), to_string(plan->capture->config.grid),
                            to_string(plan->capture->config.block));
}

Result<SweepPlan> plan_sweep(CompilePool& pool, const OpeningGpu& opening, const SweepRequest& request,
                             const std::stop_token& stop) {
    SPILLWAY_LET(programs, compile_programs(pool, request, stop));
    const auto find_session = [&]() -> Result<GpuSession> {
        SPILLWAY_LET(gpu, request.gpu);
        for (const Series& program : programs)
            if (program.kernel != nullptr) SPILLWAY_TRY(check_runs_on(gpu, *program.default_build));
        return opening.get();
    };
    SweepPlan sweep_plan{.session = find_session()};
    const auto target = sweep_plan.session ? std::optional(target_of(*sweep_plan.session)) : std::nullopt;

    std::vector<Result<std::vector<Series>>> planned(programs.size());
    parallel_for(planned.size(),
                 [&](std::size_t i) { planned[i] = series_of(pool, request, programs[i], target, stop); });
    if (stop.stop_requested()) return cancelled();
    std::size_t points = 0;
    for (auto& of_program : planned) {
        SPILLWAY_TRY(of_program);
        for (Series& series : *of_program) points += sweep_plan.series.emplace_back(std::move(series)).points.size();
    }
    SPILLWAY_TRY(check_plans(sweep_plan.series));
    if (points > max_points) return too_many_points();
    sweep_plan.default_point = programs.front().configuration;
    sweep_plan.default_point.cap = programs.front().job.options.cap;
    if (target && !request.is_bare)
        SPILLWAY_TRY(add_default_point(pool, request, programs.front(), *target, sweep_plan, stop));
    return sweep_plan;
}

bool share_reference(const Series& a, const Series& b) {
    const LaunchPlan* first = a.plan();
    const LaunchPlan* second = b.plan();
    return first != nullptr && second != nullptr && first->workload == second->workload &&
           first->setup == second->setup &&
           (a.configuration.program() == b.configuration.program() ||
            (first->checks_variants && second->checks_variants));
}

std::vector<std::string> remarks_on(const std::vector<Series>& series) {
    std::vector<std::string> remarks;
    const Series& first = series.front();
    const auto is_like_first = [&](const Series& other) {
        return share_reference(first, other) && first.planning->config == other.planning->config &&
               first.plan()->call == other.plan()->call &&
               code_identity(first.default_build->cubin, *first.kernel) ==
                   code_identity(other.default_build->cubin, *other.kernel);
    };
    if (first.configuration.program() != series.back().configuration.program() &&
        std::ranges::all_of(series, is_like_first))
        remarks.emplace_back("Every variant compiles to the same code. Does the source use the varied name?");

    const auto has_first_grid = [&](const Series& other) {
        return other.configuration.program() != first.configuration.program() ||
               (other.plan() != nullptr && other.plan()->call.config.grid == first.plan()->call.config.grid);
    };
    const auto has_other_size = [&](const Series& other) {
        return other.configuration.block && first.configuration.block &&
               other.configuration.block->volume() != first.configuration.block->volume();
    };
    if (first.plan() != nullptr && !first.plan()->call.kernel.empty() && !first.plan()->capture &&
        std::ranges::any_of(series, has_other_size) && std::ranges::all_of(series, has_first_grid))
        remarks.emplace_back(
            "The grid is the same for every block. If it should follow, write it with block_x, as in "
            "\"ceil_div(n, block_x)\".");

    for (const Series& each : series)
        if (!each.remark.empty() && !std::ranges::contains(remarks, each.remark)) remarks.push_back(each.remark);
    return remarks;
}

}  // namespace spillway
