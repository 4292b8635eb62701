#include "gui/model/workbench.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/compile/compile_commands.hpp"
#include "engine/experiment/variants.hpp"
#include "engine/sweep/measures.hpp"
#include "engine/sweep/results_file.hpp"

namespace spillway::gui {
namespace {

/// The edits that make [compile] say `options`, apart from the choice of compiler.
std::vector<Edit> edits_for(const CompileOptions& options, const fs::path& folder) {
    Edit defines{.key = "compile.defines", .is_list = true};
    for (const Define& define : options.defines) defines.items.push_back(to_string({define}));
    Edit includes{.key = "compile.include", .is_list = true};
    for (const auto& include : options.include_folders) includes.items.push_back(include.lexically_proximate(folder));
    const auto only_if = [](bool condition, const std::string& item) {
        return condition ? std::vector{item} : std::vector<std::string>();
    };
    return {defines,
            includes,
            {"compile.standard", only_if(!options.standard.empty(), options.standard)},
            {"compile.fast_math", only_if(options.fast_math, "true")},
            {"compile.relocatable", only_if(options.relocatable, "true")},
            {"compile.flags", options.flags, true}};
}

std::string swept_blocks(const Results& results) {
    std::vector<std::string> blocks;
    for (const Point& point : results.points)
        if (const auto& block = point.recipe.block; block && !std::ranges::contains(blocks, to_string(*block)))
            blocks.push_back(to_string(*block));
    return join(blocks, ",");
}

}  // namespace

fs::path file_to_open(const fs::path& path) {
    constexpr std::string_view ending = ".spillway.toml";
    const std::string& name = path.native();
    return name.ends_with(ending) ? name.substr(0, name.size() - ending.size()) + ".cu" : name;
}

Workbench::Workbench(Tools& shared) : tools(shared) {
    QObject::connect(&document, &Document::opened, &sweeper, [this] {
        const auto recorded = document.sample() ? recorded_results(*document.sample(), "results") : cancelled();
        sweeper.set_results(recorded ? std::make_shared<const Results>(*recorded) : nullptr);
        sweeper.set_axes({});
    });
    // Another program's text is never launched unasked, so a reload ends the repeats as Cancel does.
    QObject::connect(&document, &Document::about_to_reload, &sweeper, [this] {
        if (sweeper.repeats() || !sweeper.is_running()) sweeper.cancel();
    });
}

Result<> Workbench::open(const fs::path& path) {
    if (lower_case(path.extension().string()) != ".json") return document.open(file_to_open(path));
    SPILLWAY_LET(results, read_results(path));
    document.open(results, path);
    // Options from the command line go into the experiment, so that editing or sweeping again builds alike.
    std::vector<Edit> edits = edits_for(results.options, document.path().parent_path());
    if (results.options.compiler == Compiler::nvcc) edits.push_back({"compile.compiler", {"nvcc"}});
    if (document.edit_experiment(edits)) document.experiment_text().setModified(false);
    sweeper.set_results(std::make_shared<const Results>(results));
    opened_results_ = sweeper.results();
    sweeper.pick(best_point(results).value_or(results.points.size() - 1));
    return {};
}

Result<> Workbench::follow(const LessonLink& link) {
    if (!link.recording.empty() && document.sample() && !sweeper.is_running()) {
        SPILLWAY_LET(results, recorded_results(*document.sample(), link.recording));
        sweeper.set_axes({.blocks = swept_blocks(results),
                          .throttle = swept_blocks(results).empty() ? Throttle::automatic : Throttle::off});
        sweeper.set_results(std::make_shared<const Results>(std::move(results)));
    }
    if (!link.build) return {};
    const auto names = live.variants();
    if (const std::string& name = link.build->variant; !name.empty() && !std::ranges::contains(names, name))
        return bad_input(
            fmt("The experiment file no longer has the variant '{}'. Close the sample and open it again.", name));
    live.choose_recipe(*link.build);
    if (!link.baseline) {
        comparer.unpin();
        return {};
    }
    Recipe baseline = *link.baseline;
    if (baseline.variant.empty()) baseline.variant = live.choices().recipe.variant;
    comparer.pin(baseline);
    return {};
}

Result<> Workbench::edit_field(Edit edit) {
    SPILLWAY_LET(experiment, document.experiment());
    edit.key = deciding_key(experiment, live.choices().recipe.variant, edit.key);
    return document.edit_experiment({edit});
}

Result<> Workbench::keep_guesses() {
    std::vector<Edit> edits;
    for (const Field& field : fields())
        if (field.guessed) edits.push_back({field.key, split_list(field.text), field.is_list});
    return document.edit_experiment(edits);
}

Result<std::vector<std::string>> Workbench::import_options(const fs::path& compile_commands) {
    SPILLWAY_LET(project, read_compile_commands(compile_commands, document.path()));
    SPILLWAY_TRY(document.edit_experiment(edits_for(project.options, document.path().parent_path())));
    return project.left_out;
}

std::string Workbench::changed_since(const Results& results) const {
    if (results.source.text != document.source().text) return "the source has";
    if (differ(results.headers, live.latest().header_prints)) return "a header has";
    const auto now = live.job();
    const auto then = parse_experiment(results.experiment, {});
    if (!now || !then || !launch_alike(now->experiment, *then)) return "the launch has";
    return compile_alike(now->options, results.options) ? "" : "the compiler's options have";
}

std::shared_ptr<const Results> Workbench::own_results() const {
    const auto& results = sweeper.results();
    return results && !results->is_recorded && results != opened_results_.lock() ? results : nullptr;
}

std::vector<Field> Workbench::fields() const {
    const auto experiment = document.experiment();
    if (!experiment) return {};
    Form form(experiment->settings, experiment->path);
    std::ignore = read_compile_options(form);
    std::vector<Field> all = live.fields();
    const auto block = std::ranges::find(all, "launch.block", &Field::key);
    if (const Inspection& shown = live.shown(); shown.shape && block != all.end())
        if (const auto fits = check_block_for(*shown.kernel, shown.shape->block); !fits)
            block->error = fits.error().message;
    all.insert(all.end(), form.fields().begin(), form.fields().end());
    return all;
}

}  // namespace spillway::gui
