#include "engine/sweep/job.hpp"

#include "engine/base/text.hpp"
#include "engine/compile/flags.hpp"
#include "engine/experiment/compile_table.hpp"
#include "engine/experiment/variants.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {

namespace {

Result<CompileOptions> options_in(const Settings& settings, const fs::path& file) {
    Form form(settings, file);
    CompileOptions options = read_compile_options(form);
    return form.status().transform([&] { return std::move(options); });
}

Result<> apply_variant(Job& job, const std::string& name) {
    SPILLWAY_LET(own, settings_of_variant(job.experiment, name));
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
    return Job{std::move(source), std::move(experiment), std::move(options), std::move(name)};
}

Result<Job> with_recipe(Job job, const Recipe& recipe) {
    if (!recipe.variant.empty()) SPILLWAY_TRY(apply_variant(job, recipe.variant));
    SPILLWAY_LET(source, edit_kernel(std::move(job.source), job.options.include_folders, job.kernel, recipe.edit));
    job.source = std::move(source);
    job.options.cap = recipe.cap;
    for (const Define& macro : recipe.defines) define(job.options, macro);
    Settings& settings = job.experiment.settings;
    if (const auto& block = recipe.block)
        settings["launch.block"] = {{std::to_string(block->x), std::to_string(block->y), std::to_string(block->z)}};
    if (const std::string own = job.experiment.text_of("launch.padding"); recipe.padding_bytes > 0)
        settings["launch.padding"] = {{fmt("({}) + {}", own.empty() ? "0" : own, recipe.padding_bytes)}};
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
