#include "engine/job/job.hpp"

#include <algorithm>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/capture/capture_file.hpp"
#include "engine/compile/flags.hpp"
#include "engine/experiment/captured_launch.hpp"
#include "engine/experiment/compile_table.hpp"
#include "engine/experiment/guess.hpp"
#include "engine/experiment/variants.hpp"
#include "engine/job/framework_options.hpp"
#include "engine/job/own_project.hpp"
#include "engine/source/kernel_name.hpp"
#include "engine/source/template_arguments.hpp"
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

/// A varied name that is one of the kernel's template parameters goes into its instance, and not to the preprocessor.
/// Expressions see it all the same. Gives the others.
std::vector<Define> vary_template_arguments(Job& job, std::vector<Define> varied) {
    const std::string instance = without_parameters(job.kernel);
    if (!instance.ends_with('>')) return varied;
    const std::string name = without_template_arguments(instance);
    const Outline outline = outline_of(job.source, job.options.include_folders);
    const auto text = std::ranges::find_if(
        outline.kernels, [&](const KernelText& each) { return ("::" + each.name).ends_with("::" + name); });
    if (text == outline.kernels.end()) return varied;
    const auto parameters = split_template_list(text->template_parameters);
    auto arguments = template_arguments(instance);
    const std::size_t varied_before = varied.size();
    for (std::size_t i = 0; i < std::min(parameters.size(), arguments.size()); ++i) {
        const auto declarator = trim(before(parameters[i], "="));
        const auto own = std::ranges::find(varied, declarator.substr(declarator.rfind(' ') + 1), &Define::name);
        if (own == varied.end()) continue;
        arguments[i] = own->value;
        varied.erase(own);
    }
    if (varied.size() < varied_before) job.kernel = fmt("{}<{}>", name, join(arguments, ", "));
    return varied;
}

Result<CompileOptions> with_block_in_defines(const Job& job) {
    CompileOptions options = job.options;
    if (!defines_see_block(job)) return options;
    const auto block = block_of(job);
    if (!block)
        return bad_input("A define uses the block's size, so launch.block must give that, without using the define.");
    for (Define& macro : options.defines) {
        std::string value;
        const char* copied = macro.value.data();
        for (const Token& token : tokenize(macro.value))
            if (const auto axis = block_axis_index(token.text)) {
                value.append(copied, token.text.data() - copied) +=
                    std::to_string(std::array{block->x, block->y, block->z}.at(*axis));
                copied = token.text.data() + token.text.size();
            }
        macro.value = value + copied;
    }
    return options;
}

/// The captured kernel's name, with its parameters if the source has others of that name.
std::string name_in(const Outline& outline, const Capture& capture) {
    const auto namesakes = std::ranges::count(outline.kernels, unqualified_name(capture.kernel()),
                                              [](const KernelText& kernel) { return unqualified_name(kernel.name); });
    return namesakes > 1 ? readable_signature(capture.symbol) : capture.kernel();
}

}  // namespace

Result<Job> make_job(Source source, Experiment experiment, const CompileOptions& chosen, const std::string& kernel) {
    SPILLWAY_LET(options, options_in(experiment.settings, experiment.path));
    if (const fs::path database = linked_database(experiment); !database.empty()) {
        SPILLWAY_LET(project, read_compile_commands(database, source.path));
        add_options(project.options, options);
        options = std::move(project.options);
    }
    add_options(options, chosen);
    if (CompileOptions framework = framework_options(source, options); framework != CompileOptions{}) {
        add_options(framework, options);
        options = std::move(framework);
    }
    options.arch = chosen.arch;
    options.cap = chosen.cap;
    SPILLWAY_TRY(check_options(options));
    std::string name = kernel.empty() ? experiment.text_of("kernel") : kernel;
    if (const auto capture = experiment.capture() ? read_capture(*experiment.capture()) : cancelled();
        capture && (name.empty() || name == capture->kernel()))
        name = name_in(outline_of(source, options.include_folders), *capture);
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
    for (const Define& macro :
         configuration.defines.empty() ? configuration.defines : vary_template_arguments(job, configuration.defines))
        define(job.options, macro);
    for (const AxisChoice& choice : configuration.choices) {
        SPILLWAY_LET(settings, settings_for(choice));
        SPILLWAY_TRY(apply_settings(job, settings));
    }
    if (configuration.block) job.experiment.overrides.block = configuration.block;
    job.experiment.overrides.padding_bytes += configuration.padding_bytes;
    return job;
}

Scope scope_of(const Job& job) {
    Scope scope = constants_in(outline_of(job.source, job.options.include_folders), job.kernel);
    define_settings(scope, job.experiment.settings, job.options.defines);
    const Settings& settings = job.experiment.settings;
    std::optional<Dim3> block = job.experiment.overrides.block;
    if (!block && !settings.contains("launch.block") && job.experiment.capture())
        if (const auto capture = read_capture(*job.experiment.capture())) block = capture->config.block;
    std::vector<std::string> sizes =
        settings.contains("launch.block") ? settings.at("launch.block").items : std::vector<std::string>();
    if (block) sizes = {std::to_string(block->x), std::to_string(block->y), std::to_string(block->z)};
    for (std::size_t axis = 0; axis < 3 && !sizes.empty(); ++axis)
        scope.define(fmt("block_{}", "xyz"[axis]), axis < sizes.size() ? sizes[axis] : "1");
    return scope;
}

std::optional<Dim3> block_of(const Job& job) {
    if (job.experiment.overrides.block) return job.experiment.overrides.block;
    const Scope scope = scope_of(job);
    const auto size = [&](const char* name) {
        return static_cast<std::uint32_t>(std::clamp(scope.evaluate(name).value_or(0), 0.0, 1e6));
    };
    const Dim3 block{size("block_x"), size("block_y"), size("block_z")};
    return block.volume() > 0 ? std::optional(block) : std::nullopt;
}

bool defines_see_block(const Job& job) {
    return std::ranges::any_of(job.options.defines, [](const Define& macro) {
        return std::ranges::any_of(tokenize(macro.value),
                                   [](const Token& token) { return block_axis_index(token.text).has_value(); });
    });
}

Job as_built(Job job) {
    job.options.cap = built_cap(job.options);
    return job;
}

Result<Build> compile_job(CompilePool& pool, const Job& job, const std::stop_token& stop,
                          const std::function<void(const Build&)>& on_first_failure) {
    SPILLWAY_LET(options, with_block_in_defines(job));
    SPILLWAY_LET(build, pool.compile(job.source, options, stop, on_first_failure));
    // The file's own instances come first: a demangled name is not always valid C++.
    const bool names_an_instance = without_parameters(job.kernel).ends_with('>');
    if (!build.succeeded || !names_an_instance || find_kernel(build, job.kernel)) return std::move(build);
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
