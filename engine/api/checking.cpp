#include <algorithm>
#include <set>

#include "engine/api/engine.hpp"
#include "engine/base/text.hpp"
#include "engine/job/input.hpp"
#include "engine/job/own_project.hpp"
#include "engine/project/project_files.hpp"

namespace spillway {
namespace {

Result<Requirements> requirements_of(const CheckRequest& request) {
    Requirements wanted{{request.max_registers, request.max_local_bytes, request.min_occupancy}, request.limits};
    for (const auto& [path, most] : request.max_slow_paths)
        if (most) wanted.limits.max_slow_paths[path] = *most;
    if (!request.limits.empty()) {
        SPILLWAY_LET(entries, read_limits(request.limits));
        wanted.entries = std::move(entries);
    }
    if (!request.baseline.empty()) {
        SPILLWAY_LET(baselines, read_baselines(request.baseline));
        wanted.baselines = std::move(baselines);
    }
    if (!wanted.has_limit() && !wanted.baselines && request.save_baseline.empty())
        return bad_input(
            "There is nothing to check. Give --max-regs, --max-local, --min-occupancy, --limits, --baseline or "
            "--save-baseline.");
    return wanted;
}

/// No output may take the place of an input, or of another output.
Result<> check_outputs(const CheckRequest& request, std::vector<InputFile> inputs, const CompilePool& pool) {
    inputs.push_back({request.limits, "the limits file"});
    for (const std::string& output : {request.save_baseline, request.sarif, request.junit, request.markdown})
        if (is_file(output) && (pool.has_read(output) || is_cpp_text(output)))
            inputs.push_back({output, "a header of a source"});
    SPILLWAY_TRY(check_not_input(request.save_baseline, inputs));
    inputs.insert(inputs.end(), {{request.baseline, "the baseline"}, {request.save_baseline, "the baseline"}});
    for (const std::string& output : {request.sarif, request.junit, request.markdown}) {
        SPILLWAY_TRY(check_not_input(output, inputs));
        inputs.push_back({output, "another of the outputs"});
    }
    return {};
}

/// Whether the one source takes its options from a compilation database.
bool has_database(const SourceRequest& source) {
    if (!source.compile_commands.empty()) return source.compile_commands != no_database;
    const auto input =
        role_of(source.file) == InputRole::source ? read_input(source.file, source.experiment) : cancelled();
    return input && !database_of(input->source.path, input->experiment).value_or(fs::path()).empty();
}

}  // namespace

Result<Project> Engine::load_source_to_check(const SourceRequest& typed, const CheckRequest& request,
                                             const Requirements& wanted, std::optional<int> block,
                                             const std::stop_token& stop) {
    const Baseline baseline = wanted.baselines ? wanted.baselines->files.front() : Baseline{};
    SourceRequest source = typed;
    if (source.arch.empty() && wanted.baselines) source.arch = baseline.arch.name();
    SPILLWAY_LET(job, load_job_to_compile(source, block, stop));
    SPILLWAY_LET(sizing, size_kernels(*pool_, job, source.kernel.empty() ? Coverage::whole_file : Coverage::jobs_kernel,
                                      baseline.kernels, stop));
    if (sizing.succeeded && sizing.kernels.empty()) return std::unexpected(find_kernel({}, "").error());
    SPILLWAY_TRY(check_outputs(request, inputs_of(source, job), *pool_));
    return Project{job.source.path.parent_path(), {std::move(sizing)}};
}

/// A baseline gives its architectures to the sources that have none, and the templates that it instantiated.
Result<Project> Engine::load_many_to_check(const std::vector<std::string>& files, const SourceRequest& source,
                                           const CheckRequest& request, const Requirements& wanted,
                                           std::optional<int> block, const std::stop_token& stop) {
    SPILLWAY_LET(sizing_request, project_request(files, source, block, stop));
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
    if (!archs.empty()) sizing_request.usual_archs = [&] { return std::vector(archs.begin(), archs.end()); };
    sizing_request.needs_own_build = true;
    sizing_request.is_excluded = [&](const fs::path& file) {
        return std::ranges::any_of(wanted.entries.exclusions,
                                   [&](const Selector& each) { return each.matches(file, {}, "", ""); });
    };
    if (const std::string& kernel = sizing_request.kernel; kernel.ends_with('>') && !names_project(files, source))
        sizing_request.saved = [&](const fs::path&) { return std::vector<Footprint>{{.instance = kernel}}; };
    else if (!instances.empty())
        sizing_request.saved = [&](const fs::path& file) {
            const auto own = instances.find(wanted.baselines->name_of(file));
            return own == instances.end() ? std::vector<Footprint>() : own->second;
        };
    SPILLWAY_LET(project, load_project(sizing_request, stop));
    std::vector<InputFile> inputs;
    for (const Sizing& sizing : project.files)
        inputs.insert(inputs.end(), {{sizing.file, "an input"},
                                     {sizing.binary.path, "an input"},
                                     {experiment_path(sizing.file), "an experiment file"},
                                     {sizing.compile_commands, "the project's compilation database"}});
    if (is_file(request.sarif) || is_file(request.junit) || is_file(request.markdown))
        for (const std::string& header : project.headers) inputs.push_back({header, "a header of a source"});
    SPILLWAY_TRY(check_outputs(request, std::move(inputs), *pool_));
    return std::move(project);
}

Result<CheckedProject> Engine::check(const std::vector<std::string>& files, const SourceRequest& source,
                                     const CheckRequest& request, std::optional<int> block,
                                     const std::stop_token& stop) {
    SPILLWAY_LET(wanted, requirements_of(request));
    const bool names_source = !names_project(files, source) && !(wanted.baselines && wanted.baselines->is_of_project);
    SPILLWAY_TRY(pool());
    SPILLWAY_LET(loaded, names_source && !has_database(source)
                             ? load_source_to_check(source, request, wanted, block, stop)
                             : load_many_to_check(files, source, request, wanted, block, stop));
    const bool is_one_source =
        names_source && loaded.files.size() == 1 && loaded.files.front().compiler && !loaded.files.front().is_binary;
    auto excluded = apply_exclusions(loaded, wanted.entries.exclusions);
    auto project = std::make_unique<const Project>(std::move(loaded));
    SPILLWAY_LET(messages, check_project(*project, wanted, excluded));
    if (const std::string& saved = request.save_baseline; !saved.empty() && passes(*project, messages))
        SPILLWAY_TRY(is_one_source ? save_baseline(project->files.front(), saved) : save_baseline(*project, saved));
    return CheckedProject{std::move(wanted), std::move(project), std::move(messages), std::move(excluded),
                          is_one_source};
}

}  // namespace spillway
