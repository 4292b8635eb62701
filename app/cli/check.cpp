#include <algorithm>
#include <set>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/loading.hpp"
#include "engine/base/text.hpp"
#include "engine/project/project_files.hpp"
#include "engine/report/check_reports.hpp"
#include "engine/report/project_json.hpp"
#include "engine/report/project_tables.hpp"
#include "engine/worker/compile_pool.hpp"

namespace spillway::cli {
namespace {

Result<Requirements> requirements_of(const CheckArguments& arguments) {
    Requirements wanted{{arguments.max_registers, arguments.max_local_bytes, arguments.min_occupancy},
                        arguments.limits};
    for (const auto& [path, most] : arguments.max_slow_paths)
        if (most) wanted.limits.max_slow_paths[path] = *most;
    if (!arguments.limits.empty()) {
        SPILLWAY_LET(entries, read_limits(arguments.limits));
        wanted.entries = std::move(entries);
    }
    if (!arguments.baseline.empty()) {
        SPILLWAY_LET(baselines, read_baselines(arguments.baseline));
        wanted.baselines = std::move(baselines);
    }
    if (!wanted.has_limit() && !wanted.baselines && arguments.save_baseline.empty())
        return bad_input(
            "There is nothing to check. Give --max-regs, --max-local, --min-occupancy, --limits, --baseline or "
            "--save-baseline.");
    return wanted;
}

/// No output may take the place of an input, or of another output.
Result<> check_outputs(const CheckArguments& arguments, std::vector<InputFile> inputs, const CompilePool& pool) {
    inputs.push_back({arguments.limits, "the limits file"});
    for (const std::string& output : {arguments.save_baseline, arguments.sarif, arguments.junit, arguments.markdown})
        if (is_file(output) && (pool.has_read(output) || is_cpp_text(output)))
            inputs.push_back({output, "a header of a source"});
    SPILLWAY_TRY(check_not_input(arguments.save_baseline, inputs));
    inputs.insert(inputs.end(), {{arguments.baseline, "the baseline"}, {arguments.save_baseline, "the baseline"}});
    for (const std::string& output : {arguments.sarif, arguments.junit, arguments.markdown}) {
        SPILLWAY_TRY(check_not_input(output, inputs));
        inputs.push_back({output, "another of the outputs"});
    }
    return {};
}

Result<Project> load_source(CompilePool& pool, const Arguments& arguments, const Requirements& wanted,
                            const std::stop_token& stop) {
    const Baseline baseline = wanted.baselines ? wanted.baselines->files.front() : Baseline{};
    SourceArguments source = arguments.source;
    if (source.arch.empty() && wanted.baselines) source.arch = baseline.arch.name();
    SPILLWAY_LET(job, load_job_to_compile(source, arguments.inspect.block, stop));
    SPILLWAY_LET(sizing, size_kernels(pool, job, source.kernel.empty() ? Coverage::whole_file : Coverage::jobs_kernel,
                                      baseline.kernels, stop));
    if (sizing.succeeded && sizing.kernels.empty()) return std::unexpected(find_kernel({}, "").error());
    SPILLWAY_TRY(check_outputs(arguments.check, inputs_of(source, job), pool));
    return Project{job.source.path.parent_path(), {std::move(sizing)}};
}

/// A baseline gives its architectures to the sources that have none, and the templates that it instantiated.
Result<Project> load_many(CompilePool& pool, const Arguments& arguments, const Requirements& wanted,
                          const std::stop_token& stop) {
    SPILLWAY_LET(request, project_request(arguments.files, arguments.source, arguments.inspect.block, stop));
    std::set<Arch> archs;
    std::map<std::string, std::vector<Footprint>> instances;
    if (wanted.baselines) {
        for (const Baseline& file : wanted.baselines->files) {
            if (!file.compiler.empty()) archs.insert(file.arch);
            for (const Footprint& kernel : file.kernels)
                if (!kernel.instance.empty() &&
                    !std::ranges::contains(instances[file.file], kernel.instance, &Footprint::instance))
                    instances[file.file].push_back(kernel);
        }
    }
    if (!archs.empty()) request.usual_archs = [&] { return std::vector(archs.begin(), archs.end()); };
    request.needs_own_build = true;
    request.names_toolkit = !arguments.toolkit.empty();
    request.is_excluded = [&](const fs::path& file) {
        return std::ranges::any_of(wanted.entries.exclusions,
                                   [&](const Selector& each) { return each.matches(file, {}, "", ""); });
    };
    if (const std::string& kernel = request.kernel;
        kernel.ends_with('>') && !names_project(arguments.files, arguments.source))
        request.saved = [&](const fs::path&) { return std::vector<Footprint>{{.instance = kernel}}; };
    else if (!instances.empty())
        request.saved = [&](const fs::path& file) {
            const auto own = instances.find(wanted.baselines->name_of(file));
            return own == instances.end() ? std::vector<Footprint>() : own->second;
        };
    SPILLWAY_LET(project, load_with_progress(pool, request, stop));
    std::vector<InputFile> inputs;
    for (const Sizing& sizing : project.files)
        inputs.insert(inputs.end(), {{sizing.file, "an input"},
                                     {sizing.binary.path, "an input"},
                                     {experiment_path(sizing.file), "an experiment file"},
                                     {sizing.compile_commands, "the project's compilation database"}});
    const CheckArguments& own = arguments.check;
    if (is_file(own.sarif) || is_file(own.junit) || is_file(own.markdown))
        for (const std::string& header : project.headers) inputs.push_back({header, "a header of a source"});
    SPILLWAY_TRY(check_outputs(own, std::move(inputs), pool));
    return std::move(project);
}

void print_text(const CheckOutcome& outcome, bool is_one_source) {
    const Project& project = outcome.project;
    const Sizing& first = project.files.front();
    if (is_one_source)
        tell(first.diagnostics);
    else
        tell_problems(project);
    if (is_one_source && !first.succeeded) return;
    is_one_source &= first.is_sized && outcome.excluded.empty();
    std::string text;
    const bool has_archs = project.archs().size() > 1;
    for (CheckMessage message : outcome.messages) {
        message.diagnostic.message = message_text(message, has_archs);
        text += to_string(message) + "\n";
    }
    print(text + (is_one_source
                      ? fmt("{} {} ({}, {}, {})\n", first.file.filename().string(), check_verdict(outcome),
                            count_of(first.kernels.size(), "kernel", "kernels"),
                            compiler_label(*first.compiler, first.compiler_version), first.options.arch.name())
                      : fmt("{}\nThe check {} ({})\n", describe_coverage(outcome), check_verdict(outcome),
                            describe_size(project))));
}

}  // namespace

Result<int> check(const Arguments& arguments, const std::stop_token& stop) {
    const CheckArguments& own = arguments.check;
    SPILLWAY_LET(wanted, requirements_of(own));
    const bool names_source =
        !names_project(arguments.files, arguments.source) && !(wanted.baselines && wanted.baselines->is_of_project);
    SPILLWAY_LET(toolchain, find_toolchain(arguments.toolkit));
    CompilePool pool(toolchain);
    SPILLWAY_LET(project, (names_source && !has_database(arguments.source) ? load_source : load_many)(pool, arguments,
                                                                                                      wanted, stop));
    const bool is_one_source =
        names_source && project.files.size() == 1 && project.files.front().compiler && !project.files.front().is_binary;
    const auto excluded = apply_exclusions(project, wanted.entries.exclusions);
    SPILLWAY_LET(messages, check_project(project, wanted, excluded));
    const CheckOutcome outcome{project, messages, fs::current_path(), excluded};
    const bool passed = passes(project, messages);

    const std::string& saved = own.save_baseline;
    if (!saved.empty() && passed)
        SPILLWAY_TRY(is_one_source ? save_baseline(project.files.front(), saved) : save_baseline(project, saved));
    if (arguments.json)
        write_check_json(outcome, wanted.limits, print);
    else
        print_text(outcome, is_one_source);
    if (!own.sarif.empty()) SPILLWAY_TRY(write_file(own.sarif, to_sarif(outcome, SPILLWAY_VERSION)));
    if (!own.junit.empty()) SPILLWAY_TRY(write_file(own.junit, to_junit(outcome)));
    if (!own.markdown.empty()) SPILLWAY_TRY(write_file(own.markdown, to_markdown(outcome)));
    if (!saved.empty())
        tell(fmt("{} {}.", passed ? "Saved the baseline in" : "The check failed, so nothing is saved in", saved));
    return passed ? exit_done : exit_failed;
}

}  // namespace spillway::cli
