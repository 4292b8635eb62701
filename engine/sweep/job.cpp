#include "engine/sweep/job.hpp"

#include "engine/source/kernel_name.hpp"

namespace spillway {

Result<Job> make_job(Source source, Experiment experiment, const CompileOptions& chosen, const std::string& kernel) {
    Form form(experiment.settings, experiment.path);
    CompileOptions options = read_compile_options(form);
    SPILLWAY_TRY(form.status());
    if (chosen.compiler != Compiler::automatic) options.compiler = chosen.compiler;
    if (!chosen.standard.empty()) options.standard = chosen.standard;
    options.arch = chosen.arch;
    options.cap = chosen.cap;
    options.fast_math |= chosen.fast_math;
    options.relocatable |= chosen.relocatable;
    set_defines(options.defines, chosen.defines);
    options.include_folders.insert(options.include_folders.begin(), chosen.include_folders.begin(),
                                   chosen.include_folders.end());
    options.flags.insert(options.flags.end(), chosen.flags.begin(), chosen.flags.end());
    SPILLWAY_TRY(check_options(options));
    std::string name = kernel.empty() ? experiment.kernel() : kernel;
    return Job{std::move(source), std::move(experiment), std::move(options), std::move(name)};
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

}  // namespace spillway
