#include "engine/sweep/groundwork.hpp"

#include <algorithm>
#include <future>
#include <limits>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/launch/gpu.hpp"
#include "engine/sweep/arch_guards.hpp"
#include "engine/sweep/inspection.hpp"
#include "engine/sweep/launching.hpp"
#include "engine/sweep/resuming.hpp"

namespace spillway {
namespace {

using Builds = std::vector<Result<Build>>;

Builds compile_each(CompilePool& pool, const std::vector<Series>& programs, Compiler compiler,
                    const std::stop_token& stop) {
    Builds builds(programs.size());
    parallel_for(builds.size(), [&](std::size_t i) {
        Job job = programs[i].job;
        job.options.compiler = compiler;
        builds[i] = compile_job(pool, job, stop);
    });
    return builds;
}

/// The compilers' counts differ, so if any variant needs nvcc they all get it.
Builds compile_with_one_compiler(CompilePool& pool, const std::vector<Series>& programs, Compiler chosen,
                                 const std::stop_token& stop) {
    Builds builds = compile_each(pool, programs, chosen, stop);
    const auto made_by = [&](Compiler compiler) {
        return std::ranges::any_of(
            builds, [&](const auto& build) { return build && build->succeeded && build->compiler == compiler; });
    };
    if (made_by(Compiler::nvrtc) && made_by(Compiler::nvcc)) return compile_each(pool, programs, Compiler::nvcc, stop);
    return builds;
}

/// A plain #define in the source wins over ours, so the variants would differ in name only.
Result<> check_defines_hold(const Series& program, const CompileOptions& common) {
    for (const Define& define : program.job.options.defines) {
        if (std::ranges::contains(common.defines, define) && !std::ranges::contains(program.recipe.defines, define))
            continue;
        for (const Diagnostic& diagnostic : program.natural->diagnostics)
            if (diagnostic.message.contains("redefin") && diagnostic.message.contains(fmt("\"{}\"", define.name)))
                return bad_input(
                    fmt("{0}:{1}: this defines {2} again, so it cannot be varied. Put the line between "
                        "#ifndef {2} and #endif.",
                        fs::path(diagnostic.file).filename().string(), diagnostic.line.value_or(0), define.name));
    }
    return {};
}

/// Without launch bounds, ptxas would take shared memory for the spills of 1,024 threads.
Result<> bound_threads(CompilePool& pool, const SweepRequest& request, Recipe& recipe, const std::stop_token& stop) {
    SPILLWAY_LET(job, with_recipe(request.job, {.variant = recipe.variant, .defines = recipe.defines}));
    SPILLWAY_LET(seen, inspect_kernel(pool, job, stop));
    if (leading_integer(seen.build->compiler_version) < 13)
        return fail(ErrorKind::missing, "Spilling to shared memory needs CUDA 13. Name such a toolkit with --toolkit.");
    const EntryPoint& entry = seen.kernel->entry;
    if (entry.dynamic_shared)
        return bad_input(
            "A kernel with dynamic shared memory cannot spill to shared memory. Sweep without that option.");
    if (entry.max_threads || entry.max_registers || !seen.shape) return {};
    int threads = request.axes.blocks.empty() ? threads_in(seen.shape->block) : 0;
    for (const Dim3& block : request.axes.blocks) threads = std::max(threads, threads_in(block));
    recipe.edit.attribute = fmt("__launch_bounds__({})", threads);
    return {};
}

Result<std::vector<Series>> compile_programs(CompilePool& pool, const SweepRequest& request,
                                             const std::stop_token& stop) {
    SPILLWAY_LET(recipes, request.earlier ? programs_in(*request.earlier) : programs_of(request.axes));
    std::vector<Series> programs;
    for (Recipe& recipe : recipes) {
        if (recipe.edit.spills_to_shared && recipe.edit.attribute.empty())
            SPILLWAY_TRY(bound_threads(pool, request, recipe, stop));
        SPILLWAY_LET(job, with_recipe(request.job, recipe));
        programs.push_back({recipe, as_built(std::move(job))});
    }
    Builds builds = compile_with_one_compiler(pool, programs, request.job.options.compiler, stop);
    if (stop.stop_requested()) return cancelled();
    if (std::ranges::none_of(builds, &Result<Build>::has_value)) return std::unexpected(builds.front().error());

    for (std::size_t i = 0; i < builds.size(); ++i) {
        Series& program = programs[i];
        if (!builds[i]) builds[i] = Build{.diagnostics = {{.message = builds[i].error().message}}};
        program.natural = std::make_shared<const Build>(std::move(*builds[i]));
        SPILLWAY_TRY(check_defines_hold(program, request.job.options));
        if (!program.natural->succeeded) continue;
        const auto kernel = find_kernel(*program.natural, program.job.kernel);
        if (!kernel && !program.recipe.variant.empty())
            return bad_input(fmt("In the variant '{}': {}", program.recipe.variant, kernel.error().message));
        SPILLWAY_TRY(kernel);
        program.kernel = *kernel;
        program.guard_notes = explain_empty_kernels(pool, program.job, *program.natural, {*kernel}, stop);
    }
    return programs;
}

/// Plans the launches of one compiled program.
class Planner {
public:
    Planner(const SweepRequest& request, const Series& program, const std::optional<Target>& target,
            const Interface* interface)
        : request_(request),
          program_(program),
          target_(target),
          interface_(interface),
          outline_(outline_of(program.job.source, program.job.options.include_folders)) {}

    void plan(Series& series) const {
        if (target_) {
            series.planning = whole(series.job, *target_);
        } else {
            series.planning = plan_launch(series.job.experiment, {*program_.natural, *program_.kernel, outline_});
            // A file is often written where there is no GPU, and its slips should not wait to be found on one.
            const Target any_gpu{{.multiprocessors = 1}, std::numeric_limits<std::uint64_t>::max()};
            const auto plan = interface_ != nullptr ? whole(series.job, any_gpu).plan : LaunchPlan{};
            if (!plan) series.remark = "A launch would be refused. " + plan.error().message;
            // One that is in terms of the GPU's size is not known.
            const bool knows_grid =
                plan && interface_ != nullptr && !series.job.experiment.text.contains("multiprocessors");
            if (auto& shape = series.planning->shape; shape && knows_grid)
                std::tie(shape->grid, shape->cluster) = std::tie(plan->call.shape.grid, plan->call.shape.cluster);
        }
        auto& plan = series.planning->plan;
        if (!plan) return;
        plan->timing.timeout_seconds = request_.timeout_seconds.value_or(plan->timing.timeout_seconds);
        plan->timing.cache = request_.cache.value_or(plan->timing.cache);
        if (series.recipe.block && target_) refer_to_own_block(*plan);
    }

private:
    [[nodiscard]] Planning whole(const Job& job, const Target& target) const {
        return plan_launch(job.experiment,
                           subject_for(*program_.natural, *program_.kernel, outline_, *interface_, target));
    }

    /// A kernel may be right only with the block that it was written for, so that one's output is the baseline.
    void refer_to_own_block(LaunchPlan& plan) const {
        if (plan.reference || !program_.job.experiment.settings.contains("launch.block")) return;
        if (const auto own = whole(program_.job, *target_).plan; own && own->workload == plan.workload)
            plan.reference = own->call;
    }

    const SweepRequest& request_;
    const Series& program_;
    const std::optional<Target>& target_;
    const Interface* interface_;
    Outline outline_;
};

/// The program with each block.
Result<std::vector<Series>> series_of(CompilePool& pool, const SweepRequest& request, const Series& program,
                                      const std::optional<Target>& target, const std::stop_token& stop) {
    const auto& blocks = request.axes.blocks;
    std::vector<Series> all(std::max<std::size_t>(blocks.size(), 1), program);
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        all[i].recipe.block = blocks[i];
        SPILLWAY_LET(job, with_recipe(request.job, all[i].recipe));
        all[i].job = as_built(std::move(job));
    }

    std::vector<std::optional<Shape>> shapes(all.size());
    if (program.kernel != nullptr) {
        const EntryPoint& entry = program.kernel->entry;
        const bool needs_interface =
            target || !request.job.experiment.settings.empty() || entry.tensor_maps || entry.textures;
        const auto interface =
            needs_interface ? pool.describe(program.job.source, *program.natural, stop) : cancelled();
        if (target) SPILLWAY_TRY(interface);
        const Planner planner(request, program, target, interface ? &*interface : nullptr);
        for (std::size_t i = 0; i < all.size(); ++i) {
            planner.plan(all[i]);
            shapes[i] = all[i].planning->shape;
        }
    }
    auto points =
        points_of(request.axes, program.recipe, request.job.options.arch,
                  program.kernel != nullptr ? program.kernel->resources : Resources{}, shapes, target.has_value());
    for (std::size_t i = 0; i < all.size(); ++i)
        all[i].points = request.earlier ? points_in(*request.earlier, all[i].recipe) : std::move(points[i]);
    return all;
}

/// A gain is over the source as it stands, so that is launched even where it is none of the points.
Result<> add_standing(CompilePool& pool, SweepRequest request, const Series& program, const Target& target,
                      Groundwork& ground, const std::stop_token& stop) {
    request.axes = {.caps = std::vector{program.job.options.cap}};
    SPILLWAY_LET(own, ground.series.front().recipe.block ? series_of(pool, request, program, target, stop)
                                                         : std::vector{ground.series.front()});
    if (own.front().plan() == nullptr) return {};
    auto series = std::ranges::find_if(ground.series, [&](const Series& other) {
        return other.recipe.program() == program.recipe && other.plan() != nullptr &&
               other.plan()->call == own.front().plan()->call;
    });
    if (series == ground.series.end()) {
        own.front().points.clear();
        series = ground.series.insert(series, std::move(own.front()));
    }
    ground.standing = series->recipe;
    ground.standing.cap = program.job.options.cap;
    ground.standing_is_extra = !std::ranges::contains(series->points, ground.standing);
    if (ground.standing_is_extra) series->points.push_back(ground.standing);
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

Result<Groundwork> lay_groundwork(CompilePool& pool, Launcher& launcher, const SweepRequest& request,
                                  const std::stop_token& stop) {
    Groundwork ground{.gpu = request.gpu};
    std::future<Result<std::uint64_t>> free_memory;
    std::future<Result<std::string>> support;
    if (request.gpu) {
        free_memory = std::async(std::launch::async, [&] { return launcher.open(request.gpu->index, stop); });
        support = std::async(std::launch::async, [&] { return compile_support(pool, *request.gpu, stop); });
    }
    SPILLWAY_LET(programs, compile_programs(pool, request, stop));

    std::optional<Target> target;
    const auto find_target = [&]() -> Result<Gpu> {
        SPILLWAY_LET(gpu, request.gpu);
        for (const Series& program : programs)
            if (program.kernel != nullptr) SPILLWAY_TRY(check_runs_on(gpu, *program.natural));
        SPILLWAY_LET(free_bytes, free_memory.get());
        SPILLWAY_LET(cubin, support.get());
        ground.support_cubin = std::move(cubin);
        target = Target{gpu, free_bytes};
        return gpu;
    };
    ground.gpu = find_target();

    std::vector<Result<std::vector<Series>>> planned(programs.size());
    parallel_for(planned.size(),
                 [&](std::size_t i) { planned[i] = series_of(pool, request, programs[i], target, stop); });
    if (stop.stop_requested()) return cancelled();
    std::size_t points = 0;
    for (auto& of_program : planned) {
        SPILLWAY_TRY(of_program);
        for (Series& series : *of_program) points += ground.series.emplace_back(std::move(series)).points.size();
    }
    SPILLWAY_TRY(check_plans(ground.series));
    if (points > max_points) return too_many_points();
    ground.standing = programs.front().recipe;
    ground.standing.cap = programs.front().job.options.cap;
    if (target && !request.is_bare) SPILLWAY_TRY(add_standing(pool, request, programs.front(), *target, ground, stop));
    return ground;
}

bool share_baseline(const Series& a, const Series& b) {
    const LaunchPlan* first = a.plan();
    const LaunchPlan* second = b.plan();
    return first != nullptr && second != nullptr && first->workload == second->workload &&
           first->setup == second->setup &&
           (a.recipe.program() == b.recipe.program() || (first->checks_variants && second->checks_variants));
}

std::vector<std::string> remarks_on(const std::vector<Series>& series) {
    std::vector<std::string> remarks;
    const Series& first = series.front();
    const auto is_like_first = [&](const Series& other) {
        return share_baseline(first, other) && first.planning->shape == other.planning->shape &&
               first.plan()->call == other.plan()->call &&
               code_identity(first.natural->cubin, *first.kernel) == code_identity(other.natural->cubin, *other.kernel);
    };
    if (first.recipe.program() != series.back().recipe.program() && std::ranges::all_of(series, is_like_first))
        remarks.emplace_back("Every variant comes to the same code. Does the source use the varied name?");

    const auto has_first_grid = [&](const Series& other) {
        return other.recipe.program() != first.recipe.program() ||
               (other.plan() != nullptr && other.plan()->call.shape.grid == first.plan()->call.shape.grid);
    };
    const auto has_other_size = [&](const Series& other) {
        return other.recipe.block && first.recipe.block && other.recipe.block->volume() != first.recipe.block->volume();
    };
    if (first.plan() != nullptr && !first.plan()->call.kernel.empty() && std::ranges::any_of(series, has_other_size) &&
        std::ranges::all_of(series, has_first_grid))
        remarks.emplace_back(
            "The grid is the same for every block. If it should follow, write it with block_x, as in "
            "\"ceil_div(n, block_x)\".");

    for (const Series& each : series)
        if (!each.remark.empty() && !std::ranges::contains(remarks, each.remark)) remarks.push_back(each.remark);
    return remarks;
}

}  // namespace spillway
