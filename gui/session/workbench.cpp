#include "gui/session/workbench.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/experiment/compile_table.hpp"
#include "engine/experiment/variants.hpp"
#include "engine/job/own_project.hpp"
#include "engine/results/measures.hpp"
#include "engine/results/results_file.hpp"
#include "engine/source/includes.hpp"

namespace spillway::gui {
namespace {

std::string swept_blocks(const Results& results) {
    std::vector<std::string> blocks;
    for (const Point& point : results.points)
        if (const auto& block = point.configuration.block; block && !std::ranges::contains(blocks, to_string(*block)))
            blocks.push_back(to_string(*block));
    return join(blocks, ",");
}

}  // namespace

Workbench::Workbench(Tools& shared) : tools(shared) {
    QObject::connect(&document, &Document::opened, &sweeper, [this] {
        const auto recorded = document.sample() ? recorded_results(*document.sample(), "results") : cancelled();
        store.replace(recorded ? std::make_shared<const Results>(*recorded) : nullptr);
        sweeper.set_axes({});
        is_newly_opened_ = !document.is_blank();
    });
    QObject::connect(&store, &ResultsStore::replaced, &jobs, [this] {
        jobs.abandon();
        jobs.set_problem("");
    });
    QObject::connect(&live, &LiveBuild::changed, &live, [this] { follow_kernel(); }, Qt::QueuedConnection);
    // Another program's text is never launched unasked, so a reload ends the repeats as Cancel does.
    const auto stop_repeats = [this] {
        sweeper.stop_repeating();
        attempts.set_measures_edits(false);
    };
    QObject::connect(&document, &Document::about_to_reload, &sweeper, stop_repeats);
    QObject::connect(&headers, &OpenHeaders::opened, &sweeper, [this, stop_repeats](const Document* header) {
        QObject::connect(header, &Document::about_to_reload, &sweeper, stop_repeats);
    });
}

bool Workbench::is_modified() const {
    return document.is_modified() || std::ranges::any_of(headers.all(), &Document::is_modified);
}

void Workbench::go_to(const Location& location) {
    if (!location.is_known()) return;
    if (const auto file = location.header.empty() ? &document : headers.open(location.header))
        emit(*file)->line_wanted(location.line());
}

Result<> Workbench::go_to_include(const Document& from, std::string_view line) {
    if (!trim(line).starts_with('#') || !line.contains("include"))
        return bad_input("Put the cursor on an #include line.");
    const CompileOptions options = live.job().value_or(Job{}).options;
    std::vector<fs::path> folders = options.include_folders;
    std::ranges::copy(options.system_folders, std::back_inserter(folders));
    if (tools.pool()) std::ranges::copy((*tools.pool())->toolchain().include_folders, std::back_inserter(folders));
    const auto file = resolve_include(trim(line), from.path().parent_path(), folders);
    if (!file) return bad_input("That file is in none of the include folders. Add its folder in the Compile panel.");
    SPILLWAY_LET(header, headers.open(real_path(*file)));
    emit header->line_wanted(header->line());
    return {};
}

Result<> Workbench::add_include_folder(fs::path folder, const fs::path& header) {
    // For "lib/a.h", people pick the folder that holds a.h as often as the one above it.
    while (!is_file(folder / header) && folder != folder.parent_path() && header.has_parent_path())
        folder = folder.parent_path();
    if (!is_file(folder / header))
        return bad_input(fmt("That folder does not hold {}. Choose the one that does.", header.string()));
    SPILLWAY_LET(experiment, document.experiment());
    Edit edit{.key = "compile.include", .is_list = true};
    if (const auto known = experiment.settings.find(edit.key); known != experiment.settings.end())
        edit.items = known->second.items;
    edit.items.push_back(document.has_file() ? folder.lexically_proximate(real_path(document.path()).parent_path())
                                             : folder);
    return document.edit_experiment({edit});
}

void Workbench::pick_kernel(const std::string& name) {
    Choices choices = live.choices();
    choices.kernel = name;
    live.choose(choices);
    wants_definition_ = true;
    follow_kernel();
}

void Workbench::compare_with(std::size_t point) {
    const auto results = store.results();
    if (!results || point >= results->points.size()) return;
    comparer.pin(*results, results->points[point]);
    emit comparer.point_pinned();
}

/// The shown kernel's header is at hand as a tab, and comes to the front if the kernel was picked.
void Workbench::follow_kernel() {
    const Kernel* kernel = live.latest().kernel;
    if (live.is_compiling() || kernel == nullptr) return;
    const Location location = kernel->location;
    if (std::exchange(kernels_header_, location.header) != location.header && !location.header.empty())
        std::ignore = headers.open(location.header);
    // A file that was just opened starts at its kernel, unless the user has already gone somewhere in it.
    const bool is_untouched = std::exchange(is_newly_opened_, false) && document.line() <= 1 && !document.is_modified();
    if (!(std::exchange(wants_definition_, false) || is_untouched) || !live.matches_editor() || !location.is_known())
        return;
    go_to(location);
    if (const auto file = location.header.empty() ? &document : headers.open(location.header))
        emit(*file)->definition_wanted(location.line());
}

Result<> Workbench::open(const fs::path& path) {
    if (role_of(path) == InputRole::translated)
        return read_input(path).transform(
            [this](const Input& input) { document.open(input.source, input.experiment.text, false); });
    if (role_of(path) != InputRole::results) return document.open(file_to_open(path));
    SPILLWAY_LET(results, read_results(path));
    document.open(results, path);
    // Options from the command line go into the experiment, so that editing or sweeping again builds alike.
    std::vector<Edit> edits = edits_for(results.options, document.path().parent_path());
    edits.push_back({std::string(project_key)});
    if (results.options.compiler == Compiler::nvcc) edits.push_back({"compile.compiler", {"nvcc"}});
    if (document.edit_experiment(edits)) document.experiment_text().setModified(false);
    store.replace(std::make_shared<const Results>(results));
    opened_results_ = store.results();
    store.pick(best_point(results).value_or(results.points.size() - 1));
    return {};
}

Result<> Workbench::follow(const LessonLink& link) {
    if (!link.recording.empty() && document.sample() && !jobs.is_busy()) {
        SPILLWAY_LET(results, recorded_results(*document.sample(), link.recording));
        sweeper.set_axes({.blocks = swept_blocks(results),
                          .padding = swept_blocks(results).empty() ? PaddingSweep::automatic : PaddingSweep::off});
        store.replace(std::make_shared<const Results>(std::move(results)));
    }
    if (!link.build) return {};
    const auto names = live.variants();
    if (const std::string& name = link.build->variant; !name.empty() && !std::ranges::contains(names, name))
        return bad_input(
            fmt("The experiment file no longer has the variant '{}'. Close the sample and open it again.", name));
    live.choose_configuration(*link.build);
    if (!link.pinned) {
        comparer.unpin();
        return {};
    }
    Configuration pinned = *link.pinned;
    if (pinned.variant.empty()) pinned.variant = live.choices().configuration.variant;
    comparer.pin(pinned);
    return {};
}

Result<> Workbench::edit_field(Edit edit) {
    SPILLWAY_LET(experiment, document.experiment());
    edit.key = deciding_key(experiment, live.choices().configuration.variant, edit.key);
    return document.edit_experiment({edit});
}

Result<> Workbench::set_attribute(const std::string& attribute) {
    const Inspection& shown = live.shown();
    if (shown.kernel == nullptr || !live.matches_editor()) return bad_input("Wait for the source to compile.");
    const Location location = shown.kernel->location;
    SPILLWAY_LET(file, location.header.empty() ? &document : headers.open(location.header));
    SPILLWAY_LET(text, edit_kernel(file->source().text, shown.kernel->name, {attribute}));
    SPILLWAY_TRY(file->set_source(text));
    go_to(location);
    return {};
}

Result<> Workbench::keep_guesses() {
    std::vector<Edit> edits;
    for (const Field& field : fields())
        if (field.guessed) edits.push_back({field.key, split_list(field.text), field.is_list});
    return document.edit_experiment(edits);
}

Result<ProjectOptions> Workbench::import_options(const fs::path& compile_commands) {
    SPILLWAY_LET(project, read_compile_commands(compile_commands, document.path()));
    SPILLWAY_TRY(document.edit_experiment(
        {{std::string(project_key), {compile_commands.lexically_proximate(document.path().parent_path())}}}));
    return std::move(project);
}

Result<> Workbench::use_capture(const fs::path& file, const Capture& capture, const fs::path& compile_commands) {
    if (!compile_commands.empty()) SPILLWAY_TRY(import_options(compile_commands));
    SPILLWAY_TRY(document.edit_experiment({{"capture", {file}}, {"kernel", {capture.kernel()}}}));
    pick_kernel(capture.kernel());
    return {};
}

std::string Workbench::changed_since(const Results& results) const {
    const auto now = live.job();
    if (!now)
        return std::string(
            describe(results.source.text == document.source().text ? Outdated::launch : Outdated::source));
    return std::string(describe(outdated_by(results, *now, live.latest().header_hashes)));
}

std::shared_ptr<const Results> Workbench::own_results() const {
    const auto& results = store.results();
    return results && !results->is_recorded && results != opened_results_.lock() ? results : nullptr;
}

std::vector<Field> Workbench::fields() const {
    const auto experiment = document.experiment();
    if (!experiment) return {};
    Form form(experiment->settings, experiment->path);
    std::ignore = read_compile_options(form);
    std::vector<Field> all = live.fields();
    const auto block = std::ranges::find(all, "launch.block", &Field::key);
    const auto grid = std::ranges::find(all, "launch.grid", &Field::key);
    const Inspection& shown = live.shown();
    if (shown.config && block != all.end())
        if (const auto fits = check_block_for(*shown.kernel, shown.config->block); !fits)
            block->error = fits.error().message;
    if (shown.plan && grid != all.end())
        if (const auto fits = check_grid(shown.plan->call.config); !fits) grid->error = fits.error().message;
    all.insert(all.end(), form.fields().begin(), form.fields().end());
    return all;
}

}  // namespace spillway::gui
