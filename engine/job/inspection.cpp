#include "engine/job/inspection.hpp"

#include <mutex>
#include <thread>

#include "engine/base/background_free.hpp"
#include "engine/compile/python_packages.hpp"
#include "engine/job/arch_guards.hpp"
#include "engine/job/kernel_occupancy.hpp"
#include "engine/job/kernel_source.hpp"
#include "engine/job/quick_build.hpp"
#include "engine/listing/ptx.hpp"
#include "engine/listing/sass.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway {
namespace {

std::shared_ptr<const Listing> share(Listing listing) {
    constexpr std::size_t many_rows = 10'000;
    return listing.size() > many_rows ? freed_in_background(std::move(listing))
                                      : std::make_shared<const Listing>(std::move(listing));
}

bool can_reuse_build(const Inspection& known, const Job& job) {
    if (!known.build || known.is_quick_build || known.job.source != job.source) return false;
    CompileOptions wanted = job.options;
    wanted.instance = known.build->options.instance;
    if (wanted.compiler == Compiler::automatic) wanted.compiler = known.build->compiler;
    return wanted == known.build->options && (job.kernel == known.job.kernel || find_kernel(*known.build, job.kernel));
}

void take_occupancy(Inspection& now, const Planning& planning, const Outline& outline) {
    const KernelOccupancy found = occupancy_in(planning, now.job, {*now.build, *now.kernel, outline},
                                               KernelUses(now.job.source, now.job.options.include_folders, outline));
    now.block_is_guessed = found.block_is_guessed;
    now.config = found.config;
    now.occupancy = found.occupancy;
}

void describe_kernel(Inspection& now, const Outline& outline, const Inspection& known) {
    const Build& build = *now.build;
    const auto own = std::ranges::find_if_not(build.kernels, is_library_name, &Kernel::name);
    now.kernel =
        find_kernel(build, now.job.kernel).value_or(own != build.kernels.end() ? &*own : &build.kernels.front());
    const Planning planning = plan_launch(now.job.experiment, {build, *now.kernel, outline});
    take_occupancy(now, planning, outline);
    const bool is_known = now.build == known.build && now.kernel == known.kernel;
    now.ptx = is_known ? known.ptx : share(list_ptx(build, now.kernel->symbol));
    if (is_known) now.sass = known.sass;
    if (is_known) now.pressure = known.pressure;
    if (now.build == known.build) now.interface = known.interface;
}

Result<> plan_fields(CompilePool& pool, Inspection& now, const Outline& outline, const std::optional<Target>& target,
                     const std::stop_token& stop) {
    if (!now.interface) {
        SPILLWAY_LET(interface, pool.describe(now.job.source, *now.build, stop));
        now.interface = std::make_shared<const Interface>(std::move(interface));
    }
    const Planning planning =
        plan_launch(now.job.experiment, subject_for(*now.build, *now.kernel, outline, *now.interface, target));
    now.fields = planning.fields;
    if (planning.plan) now.plan = std::make_shared<const LaunchPlan>(*planning.plan);
    if (planning.config) take_occupancy(now, planning, outline);  // it may use a value that only the parameters give
    return {};
}

/// After an edit, gives the figures and the SASS long before the whole file has compiled.
void publish_quick_build(CompilePool& pool, Inspection now, const Inspection& known, const std::stop_token& stop,
                         const std::function<void(const Inspection&)>& publish) {
    if (!known.has_quick_build || now.job.kernel != known.job.kernel || now.job.source.path != known.job.source.path)
        return;
    auto build = compile_quickly(pool, now.job, *known.kernel, stop);
    if (!build) return;
    now.build = std::make_shared<const Build>(std::move(*build));
    now.has_quick_build = now.is_quick_build = true;
    describe_kernel(now, outline_of(now.job.source, now.job.options.include_folders), {});
    publish(now);
    now.sass = list_sass(pool.toolchain(), *now.build, *now.kernel, stop).transform(share).value_or(nullptr);
    if (now.sass) publish(now);
}

}  // namespace

Result<> inspect(CompilePool& pool, const Job& job, const Inspection& known, const std::optional<Target>& target,
                 const std::stop_token& stop, const std::function<void(const Inspection&)>& publish,
                 WithPressure with_pressure) {
    Inspection now{.job = job, .headers = local_headers(job.source, job.options.include_folders)};
    now.header_hashes = hashes_of(job.source, now.headers);
    if (can_reuse_build(known, job)) {
        now.build = known.build;
    } else {
        publish_quick_build(pool, now, known, stop, publish);
        SPILLWAY_LET(build, compile_job(pool, job, stop, [&](const Build& failed) {
                         now.build = std::make_shared<const Build>(failed);
                         publish(now);
                     }));
        now.build = std::make_shared<const Build>(std::move(build));
    }
    const Outline outline = outline_of(job.source, job.options.include_folders);
    now.templates = uninstantiated_templates(outline, *now.build);
    for (const KernelText& text : outline.kernels)
        if (!text.template_parameters.empty())
            now.template_parameters[unqualified_name(text.name)] = text.template_parameters;
    if (!now.build->kernels.empty()) describe_kernel(now, outline, known);
    now.has_quick_build =
        now.kernel != nullptr && known.has_quick_build && now.kernel->signature == known.kernel->signature;
    publish(now);
    if (now.kernel == nullptr) return {};

    std::mutex mutex;
    const auto publish_with = [&](const auto& change) {
        const std::scoped_lock lock(mutex);
        change();
        publish(now);
    };
    const Inspection compiled = now;
    const std::jthread planner([&, planned = now]() mutable {
        if (with_pressure == WithPressure::yes && torch_headers_in(job.options))
            publish_with([&, is_same = is_quick_build_the_same(pool, job, *planned.build, *planned.kernel, stop)] {
                now.has_quick_build = is_same;
            });
        const auto status = plan_fields(pool, planned, outline, target, stop);
        auto guard_notes = explain_empty_kernels(pool, job, *planned.build, {planned.kernel}, stop);
        publish_with([&] {
            now.guard_notes = std::move(guard_notes);
            std::tie(now.interface, now.fields, now.plan, now.config, now.occupancy) =
                std::tie(planned.interface, planned.fields, planned.plan, planned.config, planned.occupancy);
            if (!status) now.interface_problem = status.error().message;
        });
    });

    const auto sass = compiled.sass
                          ? compiled.sass
                          : list_sass(pool.toolchain(), *compiled.build, *compiled.kernel, stop).transform(share);
    if (!compiled.sass)
        publish_with([&] {
            now.sass = sass.value_or(nullptr);
            if (!sass) now.pressure_problem = now.sass_problem = sass.error().message;
        });
    if (!sass || compiled.pressure || with_pressure == WithPressure::no) return {};
    auto pressure = list_pressure(pool.toolchain(), *compiled.build, *compiled.kernel, **sass, stop);
    publish_with([&] {
        if (pressure) now.pressure = std::make_shared<const Pressure>(std::move(*pressure));
        if (!pressure) now.pressure_problem = pressure.error().message;
    });
    return {};
}

Job Inspection::exact_job() const {
    Job exact = job;
    exact.kernel = unique_name(*build, *kernel);
    exact.options.compiler = build->compiler;
    return exact;
}

Result<Inspection> inspect_kernel(CompilePool& pool, const Job& job, const std::stop_token& stop) {
    SPILLWAY_LET(build, compile_job(pool, job, stop));
    if (!build.succeeded) return fail(ErrorKind::failed, first_error(build));
    SPILLWAY_TRY(find_kernel(build, job.kernel));
    Inspection now{.job = job, .build = std::make_shared<const Build>(std::move(build))};
    now.header_hashes = hashes_of(job.source, local_headers(job.source, job.options.include_folders));
    describe_kernel(now, outline_of(job.source, job.options.include_folders), {});
    return now;
}

}  // namespace spillway
