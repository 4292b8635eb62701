#include "engine/sweep/recommendation.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/compile/flags.hpp"
#include "engine/experiment/variants.hpp"
#include "engine/source/text_file.hpp"
#include "engine/sweep/caps.hpp"
#include "engine/syntax/python_source.hpp"
#include "engine/system/shell.hpp"

namespace spillway {
namespace {

bool has_own_block(const Results& results, const Point& point) {
    return results.default_point && results.default_point->configuration.block == point.configuration.block;
}

/// Launch bounds hold for every launch of the kernel, so no other may be left with a larger block.
bool may_bound_threads(const Results& results, const Point& best) {
    const Experiment experiment = parse_experiment(results.experiment, {}).value_or(Experiment{});
    const auto has_its_own = [&](const std::string& name) {
        return deciding_key(experiment, name, "launch.block") != "launch.block";
    };
    const bool is_written = best.configuration.block && !has_own_block(results, best);
    if (!is_written && results.capture && results.capture->summary.most_threads > best.block) return false;
    if (!is_written && !(results.default_point && results.default_point->block <= best.block)) return false;
    return std::ranges::none_of(experiment.variants, [&](const std::string& name) {
        return name != best.configuration.variant && (has_its_own(name) || has_its_own(best.configuration.variant));
    });
}

std::vector<KernelEdit> edits_to_try(const Results& results, const Point& best) {
    if (results.options.compiler == Compiler::ptxas) return {};  // its compiler would write over an edit
    const KernelEdit& own = best.configuration.edit;
    if (best.configuration.cap == built_cap(results.options))
        return own == KernelEdit{} ? std::vector<KernelEdit>() : std::vector{own};
    std::vector<KernelEdit> edits{
        {fmt("__maxnreg__({})", std::min(cap_rank(best.configuration.cap), max_registers)), own.spills_to_shared}};
    if (best.block && best.occupancy && may_bound_threads(results, best))
        edits.push_back(
            {fmt("__launch_bounds__({}, {})", *best.block, best.occupancy->blocks_per_sm), own.spills_to_shared});
    return edits;
}

/// The points of a search differ in many things at once, and its block or cap would be no use without the rest.
std::vector<Edit> settings_to_keep(const Results& results, const Point& best, const Job& job) {
    if (!results.space || results.space->size == static_cast<double>(results.points.size()) ||
        best.configuration.defines.empty())
        return {};
    const Experiment experiment = parse_experiment(results.experiment, {}).value_or(Experiment{});
    const std::string& variant = best.configuration.variant;
    Edit defines{variant.empty() ? "compile.defines" : fmt("variants.{}.defines", variant), {}, true};
    std::vector<Define> kept;
    for (const std::string& item :
         experiment.settings.contains(defines.key) ? experiment.settings.at(defines.key).items : defines.items)
        if (const auto macro = parse_define(item)) kept.push_back(*macro);
    std::vector<Edit> edits;
    for (const Define& macro : best.configuration.defines) {
        if (std::ranges::contains(job.options.defines, macro))
            set_defines(kept, {macro});
        else
            edits = {{deciding_key(experiment, variant, "kernel"), {job.kernel}}};
    }
    for (const Define& macro : kept) defines.items.push_back(to_string({macro}));
    if (!kept.empty()) edits.push_back(defines);
    return edits;
}

}  // namespace

std::optional<Recommendation> recommendation_for(const Results& results) {
    const auto verdict = verdict_on(results);
    if (!verdict || verdict->leave_as_it_is) return std::nullopt;
    const Point& best = results.points[verdict->best];
    const auto job = job_of(results, best);
    if (!job) return std::nullopt;

    std::vector<std::string> flags;
    for (const Define& define : job->options.defines)
        if (!std::ranges::contains(results.options.defines, define))
            flags.push_back(shell_quoted("-D" + to_string({define})));
    CompileOptions built = results.options;
    built.cap = built_cap(built);
    const auto common = code_flags(built, Compiler::nvcc);
    // The flag alone loses to an attribute in the source.
    for (const std::string& flag : code_flags(job->options, Compiler::nvcc))
        if (!std::ranges::contains(common, flag) && (best.overrides_attribute || !flag.contains("override-directive")))
            flags.push_back(flag);
    if (built.cap && !best.configuration.cap) flags.emplace_back("--maxrregcount=0");
    if (best.configuration.edit != KernelEdit{}) flags.clear();  // no flag does what that edit does
    return Recommendation{.flags = join(flags, " "),
                          .block = has_own_block(results, best) ? std::nullopt : best.configuration.block,
                          .kernel = job->kernel,
                          .variant = best.configuration.variant,
                          .settings = settings_to_keep(results, best, *job)};
}

bool has_edits_to_try(const Results& results) {
    const auto best = best_point(results);
    return best && !edits_to_try(results, results.points[*best]).empty();
}

Result<Recommendation> measure_recommendation(CompilePool& pool, Launcher& launcher, const Results& results,
                                              const Gpu& gpu, const std::stop_token& stop) {
    auto recommendation = recommendation_for(results);
    if (!recommendation) return Recommendation{};
    const Point& best = results.points[*best_point(results)];
    const std::vector<KernelEdit> edits = edits_to_try(results, best);
    if (edits.empty()) return *recommendation;
    const SweepAxes axes{.caps = std::vector{built_cap(results.options)}, .programs = {edit_axis(edits)}};

    Point unedited = best;
    unedited.configuration = {.variant = best.configuration.variant,
                              .defines = best.configuration.defines,
                              .block = best.configuration.block,
                              .choices = best.configuration.choices};
    SPILLWAY_LET(job, job_of(results, unedited));
    const auto trial = run_sweep(pool, launcher,
                                 {.job = job,
                                  .axes = axes,
                                  .gpu = gpu,
                                  .timeout_seconds = results.timing.timeout_seconds,
                                  .cache = results.timing.cache,
                                  .is_thorough = true,
                                  .is_bare = true},
                                 stop);
    if (stop.stop_requested()) return cancelled();
    if (const auto loss = launcher.loss()) return std::unexpected(*loss);
    if (!trial) recommendation->problem = trial.error().message;
    if (!trial) return *recommendation;

    const Point& plain = trial->points.front();
    for (const Point& point : trial->points) {
        if (point.status != Status::ok)
            recommendation->problem = fmt("With {}: {}", label_of(point.configuration), point.cause);
        if (point.is_withheld)
            recommendation->problem =
                fmt("{} is not recommended. {}", to_string(point.configuration.edit), point.not_checked);
        if (&point == &plain || point.status != Status::ok || point.is_withheld || plain.status != Status::ok) continue;
        const Gain gain = gain_of(*point.times, *plain.times);
        recommendation->edits.push_back({point.configuration.edit, point.resources->registers, gain,
                                         gain.estimate > 0 && !is_tie(*point.times, *plain.times)});
    }
    std::ranges::sort(recommendation->edits, std::greater(),
                      [](const TriedEdit& tried) { return tried.gain.estimate; });
    return *recommendation;
}

Result<Application> application_of(const Recommendation& recommendation, const Results& results,
                                   const Experiment& experiment) {
    Application application;
    if (const TriedEdit* best = recommendation.best_edit()) {
        const Source& source = results.source;
        const fs::path header = header_defining(source, results.options.include_folders, recommendation.kernel);
        SPILLWAY_LET(old, header.empty() ? source.text : header_text(source, header));
        SPILLWAY_LET(text, edit_kernel(old, recommendation.kernel, best->edit));
        application.file = {header.empty() ? source.path : header, std::move(text)};
    }
    application.settings = recommendation.settings;
    if (recommendation.block)
        application.settings.push_back({deciding_key(experiment, recommendation.variant, "launch.block"),
                                        split_list(replace_all(to_string(*recommendation.block), "x", ",")), true});
    return application;
}

Result<std::vector<std::string>> apply_to_files(const Recommendation& recommendation, const Results& results, Job job) {
    if (changes_in(recommendation).empty()) return {};
    const fs::path settings_path = job.experiment.path;
    SPILLWAY_LET(source, read_text_file(job.source.path));
    SPILLWAY_LET(settings, is_present(settings_path) ? read_text_file(settings_path) : TextFile{});
    SPILLWAY_LET(experiment, parse_experiment(settings.text, settings_path));
    job.source.text = compiled_text(job.source.path, source.text);
    const auto capture = job.experiment.settings.extract("capture");  // which an option may have given
    job.experiment = experiment;
    if (capture) job.experiment.settings["capture"] = capture.mapped();
    const Outdated outdated =
        outdated_by(results, job, hashes_of(job.source, local_headers(job.source, job.options.include_folders)));
    if (outdated != Outdated::no && outdated != Outdated::options)  // the options were not read again
        return fail(ErrorKind::failed, fmt("Nothing is applied, as {} changed during the sweep.", describe(outdated)));

    // The block goes first: launch bounds without it would leave a kernel that cannot be launched.
    SPILLWAY_LET(application, application_of(recommendation, results, experiment));
    std::vector<std::pair<fs::path, std::string>> files;
    if (!application.settings.empty()) {
        SPILLWAY_LET(edited, apply_edits(experiment, application.settings));
        SPILLWAY_LET(bytes, encode_text(edited.text, settings.format));
        files.emplace_back(settings_path, bytes);
    }
    if (application.file) {
        const auto& [path, text] = *application.file;
        SPILLWAY_LET(old, read_text_file(path));
        SPILLWAY_LET(stored, stored_text(path, old.text, text));
        SPILLWAY_LET(bytes, encode_text(stored, old.format));
        files.emplace_back(path, bytes);
    }
    std::vector<std::string> written;
    for (const auto& [path, bytes] : files) {
        SPILLWAY_TRY(write_file(path, bytes));
        written.push_back(path);
    }
    return written;
}

std::string changes_in(const Recommendation& recommendation) {
    std::vector<std::string> parts;
    if (recommendation.best_edit() != nullptr) parts.push_back(to_string(recommendation.best_edit()->edit));
    for (const Edit& edit : recommendation.settings) parts.push_back(join(edit.items, " "));
    if (recommendation.block) parts.push_back("block " + to_string(*recommendation.block));
    return join(parts, " and ");
}

std::string describe(const Recommendation& recommendation) {
    if (const TriedEdit* best = recommendation.best_edit())
        return fmt("In the source, {} gives {} registers and measured {}.", to_string(best->edit), best->registers,
                   describe(best->gain, "without it"));
    if (recommendation.edits.empty()) return recommendation.problem;
    std::vector<std::string> tried;
    tried.reserve(recommendation.edits.size());
    for (const TriedEdit& each : recommendation.edits)
        tried.push_back(fmt("{} ({:+.1f}%)", to_string(each.edit), 100 * each.gain.estimate));
    return fmt("No edit of the source measured faster: {}.", join(tried, ", "));
}

}  // namespace spillway
