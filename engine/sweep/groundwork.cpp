#include "engine/sweep/groundwork.hpp"

#include <algorithm>
#include <future>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"

namespace spillway {
namespace {

using Builds = std::vector<Result<Build>>;

Builds compile_each(CompilePool& pool, Job job, Compiler compiler, const std::vector<std::vector<Define>>& combinations,
                    const std::stop_token& stop) {
    job.options.cap.reset();
    job.options.compiler = compiler;
    Builds builds(combinations.size());
    parallel_for(builds.size(), [&](std::size_t i) {
        Job variant = job;
        set_defines(variant.options.defines, combinations[i]);
        builds[i] = compile_job(pool, variant, stop);
    });
    return builds;
}

/// The compilers' counts differ, so if any variant needs nvcc they all get it.
Builds compile_alike(CompilePool& pool, const Job& job, const std::vector<std::vector<Define>>& combinations,
                     const std::stop_token& stop) {
    Builds builds = compile_each(pool, job, job.options.compiler, combinations, stop);
    const auto made_by = [&](Compiler compiler) {
        return std::ranges::any_of(
            builds, [&](const auto& build) { return build && build->succeeded && build->compiler == compiler; });
    };
    if (made_by(Compiler::nvrtc) && made_by(Compiler::nvcc))
        return compile_each(pool, job, Compiler::nvcc, combinations, stop);
    return builds;
}

/// A plain #define in the source wins over ours, so the variants would differ in name only.
Result<> check_defines_hold(const Variant& variant) {
    for (const Define& define : variant.defines)
        for (const Diagnostic& diagnostic : variant.natural->diagnostics)
            if (diagnostic.message.contains("redefin") && diagnostic.message.contains(fmt("\"{}\"", define.name)))
                return bad_input(
                    fmt("{0}:{1}: this defines {2} again, so it cannot be varied. Put the line between "
                        "#ifndef {2} and #endif.",
                        fs::path(diagnostic.file).filename().string(), diagnostic.line.value_or(0), define.name));
    return {};
}

Result<std::vector<Variant>> compile_variants(CompilePool& pool, const SweepRequest& request,
                                              const std::stop_token& stop) {
    SPILLWAY_LET(defines, combinations(request.variations));
    Builds builds = compile_alike(pool, request.job, defines, stop);
    if (stop.stop_requested()) return fail(ErrorKind::cancelled, "Cancelled.");
    if (std::ranges::none_of(builds, &Result<Build>::has_value)) return std::unexpected(builds.front().error());
    std::vector<Variant> variants;
    for (std::size_t i = 0; i < builds.size(); ++i) {
        if (!builds[i]) builds[i] = Build{.diagnostics = {{.message = builds[i].error().message}}};
        Variant& variant = variants.emplace_back(defines[i], std::make_shared<const Build>(std::move(*builds[i])));
        SPILLWAY_TRY(check_defines_hold(variant));
        if (!variant.natural->succeeded) continue;
        SPILLWAY_LET(kernel, find_kernel(*variant.natural, request.job.kernel));
        variant.kernel = kernel;
    }
    return variants;
}

Result<> plan_variant(CompilePool& pool, const SweepRequest& request, const std::optional<Target>& target,
                      Variant& variant, const std::stop_token& stop) {
    variant.caps = request.caps.value_or(std::vector<Cap>{std::nullopt});
    if (variant.kernel == nullptr) return {};
    const Build& build = *variant.natural;
    SPILLWAY_LET(planning, target ? plan_job(pool, request.job, build, *variant.kernel, target, stop)
                                  : plan_shape(request.job, build, *variant.kernel));
    if (!target && planning.plan && !request.job.experiment.settings.empty()) {
        // A file is often written where there is no GPU, and its slips should not wait to be found on one.
        const auto whole = plan_job(pool, request.job, build, *variant.kernel, std::nullopt, stop);
        if (whole && !whole->plan) variant.remark = "A launch would be refused. " + whole->plan.error().message;
    }
    if (planning.plan) {
        Timing& timing = planning.plan->timing;
        timing.timeout_seconds = request.timeout_seconds.value_or(timing.timeout_seconds);
        timing.cache = request.cache.value_or(timing.cache);
    }
    if (!request.caps && planning.shape)
        variant.caps = automatic_caps(build.options.arch, variant.kernel->resources, *planning.shape);
    variant.planning = std::move(planning);
    return {};
}

/// A fault in the experiment file spoils every variant. One that spoils only some marks their points.
Result<> check_plans(const std::vector<Variant>& variants) {
    Result<> status;
    for (const Variant& variant : variants) {
        if (!variant.planning) continue;
        if (variant.planning->plan) return {};
        if (status) status = std::unexpected(variant.planning->plan.error());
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
    SPILLWAY_LET(variants, compile_variants(pool, request, stop));
    ground.variants = std::move(variants);

    std::optional<Target> target;
    const auto find_target = [&]() -> Result<Gpu> {
        SPILLWAY_LET(gpu, request.gpu);
        for (const Variant& variant : ground.variants)
            if (variant.kernel != nullptr) SPILLWAY_TRY(check_runs_on(gpu, *variant.natural));
        SPILLWAY_LET(free_bytes, free_memory.get());
        SPILLWAY_LET(cubin, support.get());
        ground.support_cubin = std::move(cubin);
        target = Target{gpu, free_bytes};
        return gpu;
    };
    ground.gpu = find_target();

    std::vector<Result<>> planned(ground.variants.size());
    parallel_for(planned.size(),
                 [&](std::size_t i) { planned[i] = plan_variant(pool, request, target, ground.variants[i], stop); });
    if (stop.stop_requested()) return fail(ErrorKind::cancelled, "Cancelled.");
    for (const auto& status : planned) SPILLWAY_TRY(status);
    SPILLWAY_TRY(check_plans(ground.variants));
    std::size_t points = 0;
    for (const Variant& variant : ground.variants) points += variant.caps.size();
    if (points > max_points)
        return bad_input(
            fmt("The sweep has {} points, over the limit of {}. Use fewer caps or values.", points, max_points));
    return ground;
}

}  // namespace spillway
