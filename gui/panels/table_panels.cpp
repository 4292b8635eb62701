#include "gui/panels/table_panels.hpp"

#include <QBoxLayout>
#include <QLabel>

#include "engine/base/text.hpp"
#include "engine/listing/control.hpp"
#include "engine/report/code_tables.hpp"
#include "engine/report/scheduling.hpp"
#include "engine/report/sweep_tables.hpp"
#include "gui/common/qt_text.hpp"
#include "gui/common/theme.hpp"
#include "gui/common/widgets.hpp"
#include "gui/panels/table_panel.hpp"

namespace spillway::gui {
namespace {

std::string about_spills(const Workbench& bench, const SpillMap& map) {
    const Inspection& shown = bench.live.shown();
    const std::string uses = shown.sass ? describe(local_uses(*shown.sass)) : "";
    const std::string own = !shown.sass    ? ""
                            : uses.empty() ? "This build uses no local memory. "
                                           : "This build: l" + uses.substr(1) + " ";
    const auto& results = bench.sweeper.results();
    if (map.points.empty())
        return own + (bench.sweeper.is_running() ? "The map comes at the end of the sweep."
                                                 : "Sweep (F5) to see the cap at which each line first spills.");
    const std::string outdated = bench.changed_since(*results).empty() ? "" : " The sweep is out of date.";
    return own +
           (map.rows.empty() ? "No cap of the sweep makes it spill." : "Below: the sweep's caps, highest first.") +
           outdated;
}

}  // namespace

QWidget* make_points_panel(Workbench& bench) {
    auto* table = new PlainTable("points");
    Sweeper& sweeper = bench.sweeper;
    keep_fresh(*table, [table, &sweeper] {
        table->show_data(sweeper.results() ? points_table(*sweeper.results(), PointsLayout::times_first) : Table{});
        table->select(sweeper.selection());
    }).after(&sweeper, &Sweeper::changed);
    QObject::connect(&sweeper, &Sweeper::selection_changed, table,
                     [table, &sweeper] { table->select(sweeper.selection()); });
    QObject::connect(table, &PlainTable::picked, &sweeper, &Sweeper::pick);
    QObject::connect(table, &PlainTable::second_picked, table,
                     [&bench](std::size_t point) { bench.compare_with(point); });
    return table;
}

QWidget* make_variants_panel(Workbench& bench) {
    auto* panel = new TablePanel("variants");
    VariantBuilds& builds = bench.variants;
    on_visibility_change(*panel, [&builds](bool is_visible) { builds.set_wanted(is_visible); });
    keep_fresh(*panel,
               [panel, &bench, &builds] {
                   const auto& entries = builds.entries();
                   panel->show_contents(
                       entries.empty()
                           ? "There are no variants. Add a table to the experiment file, under Launch and Text:\n"
                             "[variants.tiled]\ndefines = [\"TILE=32\"]"
                           : fmt("Each variant with {}. Pick one to see it.", label_of({builds.cap()})),
                       variants_table(entries, builds.cap(), bench.sweeper.results().get()));
                   panel->table().select(
                       std::ranges::find(entries, bench.live.choices().configuration.variant, &VariantBuild::name) -
                       entries.begin());
               })
        .after(&builds, &VariantBuilds::changed)
        .after(&bench.sweeper, &Sweeper::changed)
        .after(&bench.live, &LiveBuild::choices_changed);
    QObject::connect(&panel->table(), &PlainTable::picked, panel, [&bench, &builds](std::size_t row) {
        bench.live.choose_configuration({builds.cap(), builds.entries().at(row).name});
    });
    return panel;
}

QWidget* make_spills_panel(Workbench& bench) {
    auto* panel = new TablePanel("spills");
    const auto map_now = [&bench] {
        const auto& results = bench.sweeper.results();
        return results ? spill_map(*results, bench.live.choices().configuration) : SpillMap{};
    };
    keep_fresh(*panel,
               [panel, &bench, map_now] {
                   const SpillMap map = map_now();
                   panel->show_contents(about_spills(bench, map),
                                        map.rows.empty() ? Table{} : spills_table(map, *bench.sweeper.results()));
               })
        .after(&bench.sweeper, &Sweeper::changed)
        .after(&bench.live, &LiveBuild::changed);
    // A row stands for its line, in the build in which that first spills.
    QObject::connect(&panel->table(), &PlainTable::picked, panel, [&bench, map_now](std::size_t row) {
        const SpillMap map = map_now();
        if (row >= map.rows.size()) return;
        const auto& accesses = map.rows[row].accesses;
        bench.sweeper.pick(
            map.points.at(std::ranges::find_if(accesses, [](int count) { return count > 0; }) - accesses.begin()));
        if (bench.changed_since(*bench.sweeper.results()).empty()) bench.go_to(map.rows[row].location);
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
