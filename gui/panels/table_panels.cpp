#include "gui/panels/table_panels.hpp"

#include <QBoxLayout>
#include <QLabel>

#include "engine/base/text.hpp"
#include "engine/listing/control.hpp"
#include "engine/listing/profiled_lines.hpp"
#include "engine/report/code_tables.hpp"
#include "engine/report/scheduling.hpp"
#include "engine/report/sweep_tables.hpp"
#include "engine/sweep/parameters.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"
#include "gui/panels/table_panel.hpp"
#include "gui/session/latest_job.hpp"

namespace spillway::gui {
namespace {

/// The sweep's caps, unless the source has changed since, and the shown build's.
SpillMap spill_map_of(const Workbench& bench) {
    const auto& results = bench.store.results();
    const Inspection& shown = bench.live.shown();
    const Configuration& configuration = bench.live.shown_configuration();
    const bool is_current = results && !bench.store.is_sweeping() && bench.changed_since(*results).empty();
    auto columns = is_current ? spill_columns(*results, configuration) : std::vector<SpillColumn>();
    if (shown.sass)
        columns.push_back({configuration.cap, shown.build->compiler == Compiler::ptxas
                                                  ? local_uses(with_profiled_lines(*shown.sass, *shown.build))
                                                  : local_uses(*shown.sass)});
    return spill_map(std::move(columns));
}

std::string about_spills(const Workbench& bench, const SpillMap& map) {
    const Inspection& shown = bench.live.shown();
    const std::string uses = shown.sass ? describe(local_uses(*shown.sass)) : "";
    const std::string own = !shown.sass    ? ""
                            : uses.empty() ? "This build uses no local memory. "
                                           : "This build: l" + uses.substr(1) + " ";
    if (map.columns.size() > 1) return own + (map.rows.empty() ? "It does not spill at any cap that was swept." : "");
    return own + (bench.store.is_sweeping() ? "The other caps appear when the sweep ends."
                                            : "A sweep shows the cap at which each line first spills.");
}

QAbstractButton* sweep_button(Workbench& bench) {
    return with_icon(button("Sweep", &bench.sweeper,
                            [&bench] {
                                finish_typing();
                                bench.sweeper.start();
                            }),
                     Icon::run);
}

/// Shows a table that is made from the sweep's results, or else a sentence.
void follow_results(
    TablePanel* panel, Workbench& bench, const std::string& if_empty, Table (*make)(const Results&),
    const std::function<void()>& shown = [] {}) {
    auto* job = new LatestJob(panel);
    panel->set_button(sweep_button(bench));
    keep_fresh(*panel, [=, &bench] {
        const auto& results = bench.store.results();
        job->start(results ? results->points.size() : 0, [=] {
            auto table = std::make_shared<Table>(results ? make(*results) : Table{});
            return [=] {
                const bool is_empty = table->rows.empty();
                panel->show_contents(is_empty ? if_empty : "", std::move(*table));
                shown();
            };
        });
    }).after(&bench.store, &ResultsStore::changed);
}

}  // namespace

QWidget* make_points_panel(Workbench& bench) {
    auto* panel = new TablePanel("points");
    panel->table().sort_at_first_by({"weighted ms", "ms"});
    ResultsStore& store = bench.store;
    const auto select = [panel, &store] { panel->table().select(store.selection()); };
    follow_results(
        panel, bench, "Each point of a sweep gets a row here.",
        [](const Results& results) { return points_table(results, PointsLayout::window); }, select);
    QObject::connect(&store, &ResultsStore::selection_changed, panel, select);
    QObject::connect(&panel->table(), &PlainTable::picked, &store, &ResultsStore::pick);
    QObject::connect(&panel->table(), &PlainTable::second_picked, panel,
                     [&bench](std::size_t point) { bench.compare_with(point); });
    return panel;
}

QWidget* make_parameters_panel(Workbench& bench) {
    auto* panel = new TablePanel("parameters");
    follow_results(panel, bench, "To see which parameters matter, vary some under Space, and time ten points or more.",
                   [](const Results& results) { return effects_table(parameter_effects(results)); });
    return panel;
}

QWidget* make_variants_panel(Workbench& bench) {
    auto* panel = new TablePanel("variants");
    VariantBuilds& builds = bench.variants;
    panel->set_button(button("Add two variants", panel, [&bench] {
        std::ignore = bench.document.edit_experiment(
            {{"variants.first.defines", {"VARIANT=1"}, true}, {"variants.second.defines", {"VARIANT=2"}, true}});
    }));
    on_visibility_change(*panel, [&builds](bool is_visible) { builds.set_wanted(is_visible); });
    keep_fresh(*panel,
               [panel, &bench, &builds] {
                   const auto& entries = builds.entries();
                   panel->show_contents(
                       entries.empty() ? "Variants are named sets of defines or launch settings, whose resource usage "
                                         "is shown side by side."
                                       : fmt("Each variant with {}. Pick one to see it.", label_of({builds.cap()})),
                       variants_table(entries, builds.cap(), bench.store.results().get()));
                   panel->table().select(
                       std::ranges::find(entries, bench.live.choices().configuration.variant, &VariantBuild::name) -
                       entries.begin());
               })
        .after(&builds, &VariantBuilds::changed)
        .after(&bench.store, &ResultsStore::changed)
        .after(&bench.live, &LiveBuild::choices_changed);
    QObject::connect(&panel->table(), &PlainTable::picked, panel, [&bench, &builds](std::size_t row) {
        bench.live.choose_configuration({builds.cap(), builds.entries().at(row).name});
    });
    return panel;
}

QWidget* make_spills_panel(Workbench& bench) {
    auto* panel = new TablePanel("spills");
    panel->set_button(sweep_button(bench));
    keep_fresh(*panel,
               [panel, &bench] {
                   const SpillMap map = spill_map_of(bench);
                   panel->show_contents(about_spills(bench, map), spills_table(map, bench.live.shown().job.source));
               })
        .after(&bench.store, &ResultsStore::changed)
        .after(&bench.live, &LiveBuild::changed);
    // A row stands for its line, in the build in which that first spills.
    QObject::connect(&panel->table(), &PlainTable::picked, panel, [&bench](std::size_t row) {
        const SpillMap map = spill_map_of(bench);
        if (row >= map.rows.size()) return;
        const auto first = std::ranges::find(map.columns, map.rows[row].first_cap, &SpillColumn::cap);
        const bool has_editors_lines = bench.live.matches_editor();
        if (first->point) bench.store.pick(*first->point);
        if (has_editors_lines) bench.go_to(map.rows[row].location);
    });
    return panel;
}

QWidget* make_loops_panel(Workbench& bench) {
    auto* panel = new TablePanel("loops");
    auto* runner = new JobRunner;
    runner->setParent(panel);
    const auto heads = std::make_shared<std::vector<std::size_t>>();
    keep_fresh(*panel, [=, &bench] {
        const auto sass = bench.live.shown().sass;
        runner->abandon();
        if (!sass)
            return panel->show_contents(
                "Each loop's instructions, spills and issue cycles appear once the SASS is ready.", {});
        runner->start([=](const std::stop_token&, const JobRunner::Post& post) {
            const auto loops = summarize_loops(*sass);
            post([=, table = loops_table(*sass, loops), has_bits = has_controls(*sass)] {
                heads->clear();
                for (const LoopSummary& loop : loops) heads->push_back(loop.head);
                panel->show_contents(loops.empty() ? "The SASS has no loops. Any in the source were unrolled."
                                     : has_bits    ? ""
                                                   : std::string(no_controls_note),
                                     table);
            });
        });
    }).after(&bench.live, &LiveBuild::changed);
    QObject::connect(&panel->table(), &PlainTable::picked, panel, [heads, &bench](std::size_t row) {
        if (const auto& sass = bench.live.shown().sass; sass && row < heads->size() && (*heads)[row] + 1 < sass->size())
            bench.focus.go_to((*heads)[row] + 1);
    });
    return panel;
}

}  // namespace spillway::gui
