#include "engine/job/job.hpp"

#include <algorithm>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/capture/capture_file.hpp"
#include "engine/compile/flags.hpp"
#include "engine/experiment/captured_launch.hpp"
#include "engine/experiment/compile_table.hpp"
#include "engine/experiment/variants.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway {

namespace {

Result<CompileOptions> options_in(const Settings& settings, const fs::path& file) {
    Form form(settings, file);
    CompileOptions options = read_compile_options(form);
    return form.status().transform([&] { return std::move(options); });
}

Result<> apply_settings(Job& job, const Settings& own) {
    SPILLWAY_LET(options, options_in(own, job.experiment.path));
    add_options(job.options, options);
    if (own.contains("compile.fast_math")) job.options.fast_math = options.fast_math;
    if (own.contains("compile.relocatable")) job.options.relocatable = options.relocatable;
    for (const auto& [key, setting] : own) job.experiment.settings[key] = setting;
    if (own.contains("kernel")) job.kernel = job.experiment.text_of("kernel");
    return check_options(job.options);
}

}  // namespace

Result<Job> make_job(Source source, Experiment experiment, const CompileOptions& chosen, const std::string& kernel) {
    SPILLWAY_LET(options, options_in(experiment.settings, experiment.path));
    add_options(options, chosen);
    options.arch = chosen.arch;
    options.cap = chosen.cap;
    SPILLWAY_TRY(check_options(options));
    std::string name = kernel.empty() ? experiment.text_of("kernel") : kernel;
    if (name.empty() && !capture_path(experiment).empty())
        name = read_capture(capture_path(experiment)).transform(&Capture::kernel).value_or("");
    return Job{std::move(source), std::move(experiment), std::move(options), std::move(name)};
}

Result<Job> with_configuration(Job job, const Configuration& configuration) {
    if (!configuration.variant.empty()) {
        SPILLWAY_LET(own, settings_of_variant(job.experiment, configuration.variant));
        SPILLWAY_TRY(apply_settings(job, own));
    }
    SPILLWAY_LET(source,
                 edit_kernel(std::move(job.source), job.options.include_folders, job.kernel, configuration.edit));
    job.source = std::move(source);
    job.options.cap = configuration.cap;
    for (const Define& macro : configuration.defines) define(job.options, macro);
    for (const AxisChoice& choice : configuration.choices) {
        SPILLWAY_LET(settings, settings_for(choice));
        SPILLWAY_TRY(apply_settings(job, settings));
    }
    if (configuration.block) job.experiment.overrides.block = configuration.block;
    job.experiment.overrides.padding_bytes += configuration.padding_bytes;
    return job;
}

Job as_built(Job job) {
    job.options.cap = built_cap(job.options);
    return job;
}

Result<Build> compile_job(CompilePool& pool, const Job& job, const std::stop_token& stop,
                          const std::function<void(const Build&)>& on_first_failure) {
    SPILLWAY_LET(build, pool.compile(job.source, job.options, stop, on_first_failure));
    // The file's own instances come first: a demangled name is not always valid C++.
    const bool names_an_instance = without_parameters(job.kernel).ends_with('>');
    if (!build.succeeded || !names_an_instance || find_kernel(build, job.kernel)) return std::move(build);
    CompileOptions options = job.options;
    options.compiler = build.compiler;
    options.instance = job.kernel;
    return pool.compile(job.source, options, stop);
}

std::vector<Result<Build>> compile_with_one_compiler(CompilePool& pool, std::span<Job> jobs,
                                                     const std::stop_token& stop) {
    std::vector<Result<Build>> builds(jobs.size());
    const auto compile_all = [&] {
        parallel_for(jobs.size(), [&](std::size_t i) { builds[i] = compile_job(pool, jobs[i], stop); });
    };
    const auto made_by = [&](Compiler compiler) {
        return std::ranges::any_of(
            builds, [&](const auto& build) { return build && build->succeeded && build->compiler == compiler; });
    };
    compile_all();
    if (!made_by(Compiler::nvrtc) || !made_by(Compiler::nvcc)) return builds;
    for (Job& job : jobs) job.options.compiler = Compiler::nvcc;
    compile_all();
    return builds;
}

bool compile_alike(const CompileOptions& a, const CompileOptions& b) {
    const auto code_options = [](const CompileOptions& options) {
        return std::tie(options.cap, options.defines, options.standard, options.fast_math, options.relocatable,
                        options.flags, options.pre_includes);
    };
    return code_options(a) == code_options(b);
}

bool run_alike(const Job& a, const Job& b) {
    return a.source.text == b.source.text && a.source.edited_headers == b.source.edited_headers &&
           a.options.arch == b.options.arch && compile_alike(a.options, b.options) &&
           launch_alike(a.experiment, b.experiment);
}

}  // namespace spillway
