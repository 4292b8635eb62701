#include "engine/report/sweep_tables.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/experiment/variants.hpp"
#include "engine/report/cells.hpp"
#include "engine/report/point_details.hpp"
#include "engine/results/point_columns.hpp"
#include "engine/results/resource_columns.hpp"
#include "engine/sweep/parameters.hpp"

namespace spillway {
namespace {

const Point* best_of(const Results& results) {
    const auto best = best_point(results);
    return best ? &results.points[*best] : nullptr;
}

/// The status, in a table that is watched while the sweep runs.
Columns<Point> progress_columns(const Results& results, const Point* best) {
    return {{.heading = Column{"status"}, .cell_of = [&results, best](const Point& point) -> Cell {
                 if (&point == best) return {"fastest"};
                 if (point.status == Status::not_launched && !results.gpu) return {};
                 return {.text = point.is_pending ? "\u2026" : replace_all(status_names[point.status], "_", " "),
                         .is_alarming = point.status != Status::ok && point.status != Status::not_launched};
             }}};
}

/// In place of the column "variant": one for each parameter that has several values, but for those that have their own.
Columns<Point> with_parameter_columns(const Results& results, Columns<Point> columns) {
    Columns<Point> parameters;
    for (const auto& varied : varied_parameters(results)) {
        if (varied.name == "cap" || varied.name == "variant" || block_axis_index(varied.name)) continue;
        parameters.push_back(
            {.heading = Column{varied.name, "", "", varied.name}, .cell_of = [name = varied.name](const Point& point) {
                 const std::vector all = parameters_of(point.configuration);
                 const auto own = std::ranges::find(all, name, &AxisChoice::axis);
                 return own == all.end() ? Cell{} : Cell{escape_controls(own->value), number_in(own->value)};
             }});
    }
    if (parameters.empty()) return columns;
    const auto variant = std::ranges::find_if(
        columns, [](const auto& column) { return column.heading && column.heading->name == "variant"; });
    variant->cell_of = [](const Point& point) {
        return Cell{program_label({.variant = point.configuration.variant, .edit = point.configuration.edit})};
    };
    columns.insert(std::next(variant), parameters.begin(), parameters.end());
    return columns;
}

/// A note that several points share is left to their tool tips, unless it says that a check is missing.
Columns<Point> own_notes_columns(const Results& results) {
    std::map<std::string, int> counts;
    for (const Point& point : results.points)
        for (const std::string& note : point.notes) ++counts[note];
    return {{.heading = Column{"notes"}, .cell_of = [counts = std::move(counts)](const Point& point) {
                 std::vector<std::string> parts{point.cause};
                 for (const std::string& note : point.notes)
                     if ((counts.at(note) == 1 && !point.same_as) || !point.not_checked.empty()) parts.push_back(note);
                 return Cell{std::string(trim(replace_all(join(parts, " "), "\n", " ")))};
             }}};
}

std::string what_it_sets(const Experiment& experiment, const std::string& variant) {
    std::vector<std::string> parts;
    for (const auto& [key, setting] : settings_of_variant(experiment, variant).value_or(Settings{}))
        parts.push_back(key == "compile.defines" ? join(setting.items, " ")
                                                 : fmt("{} = {}", key, join(setting.items, ", ")));
    return join(parts, "; ");
}

}  // namespace

Table points_table(const Results& results, PointsLayout layout) {
    const Point* best = best_of(results);
    const bool spills_to_shared = std::ranges::any_of(
        results.points, [](const Point& point) { return point.configuration.edit.spills_to_shared; });
    const bool is_for_window = layout == PointsLayout::window;
    const auto build =
        joined({is_for_window ? with_parameter_columns(results, configuration_columns()) : configuration_columns(),
                register_columns()});
    const auto memory = joined({local_memory_columns(), spills_to_shared ? static_shared_columns() : Columns<Point>()});
    const auto occupancy = joined({theoretical_occupancy_columns(), hardware_columns()});
    const auto rate = rate_columns(rate_of(results), best);
    Table table = table_of(
        layout == PointsLayout::resources_first
            ? joined({build, memory, occupancy, timing_columns(), weighted_columns(), rate, status_columns(),
                      notes_columns()})
            : joined({build, occupancy, rate, timing_columns(), weighted_columns(), progress_columns(results, best),
                      memory, is_for_window ? own_notes_columns(results) : notes_columns()}),
        results.points);
    for (const auto& [row, point] : std::views::zip(table.rows, results.points)) {
        row.about = point_details(point);
        row.is_bold = &point == best;
    }
    return table;
}

Table exact_points_table(const Results& results) {
    Table table;
    for (const char* name : {"kernel",
                             "variant",
                             "cap",
                             "block",
                             "registers",
                             "stack_bytes",
                             "spill_store_bytes",
                             "spill_load_bytes",
                             "shared_bytes",
                             "barriers",
                             "occupancy",
                             "status",
                             "time_ms",
                             "time_q1_ms",
                             "time_q3_ms",
                             "gflops",
                             "gbps",
                             "items_per_s",
                             "device",
                             "compiler",
                             "arch",
                             "cache",
                             "notes",
                             "padding_bytes",
                             "achieved_occupancy",
                             "dram_read_bytes",
                             "dram_write_bytes",
                             "checks",
                             "unchecked"})
        table.columns.push_back({name});
    for (const Point& point : results.points) {
        Json values = point_json(point);
        values.update({{"kernel", point.kernel.empty() ? results.kernel : point.kernel},
                       {"variant", program_label(point.configuration)},
                       {"device", results.gpu ? results.gpu->name : ""},
                       {"compiler", compiler_label(results.options.compiler, results.compiler_version)},
                       {"arch", results.options.arch.name()},
                       {"cache", point.times ? cache_names[results.timing.cache] : ""},
                       {"checks", join(passed_checks(point), " ")},
                       {"unchecked", join(point.unchecked, " ")},
                       {"notes", comments_on(point)}});
        TableRow& row = table.rows.emplace_back();
        for (const Column& column : table.columns) {
            const Json& value = values.at(column.name);
            row.cells.push_back(value.is_number() ? Cell{value.dump(), value.get<double>()}
                                                  : Cell{value.is_null() ? "" : value.get<std::string>()});
        }
    }
    return table;
}

Table effects_table(const std::vector<ParameterEffect>& effects) {
    Table table{
        {{"parameter"},
         {"importance", "Its share of the change in speed near the fastest points, as the search's model estimates it"},
         {"best value"},
         {"next value tried is slower by", "How much slower the fastest point that was tried with another value is"}}};
    for (const auto& [name, share, best_value, loss] : effects)
        table.rows.push_back({{{name},
                               {fmt("{:.0f}%", 100 * share), share, share},
                               {best_value, number_in(best_value)},
                               percent_cell(loss)}});
    return table;
}

Table spills_table(const SpillMap& map, const Source& source) {
    Table table{
        {{.name = "line", .placeholder = "?"},
         {"cause"},
         {"loop depth", "How many loops its deepest local load or store is in", "", "Loops"},
         {"first at cap", "The highest cap at which this line uses local memory for this cause", "", "From cap"}}};
    for (const SpillColumn& column : map.columns)
        table.columns.push_back(
            {to_string(column.cap), "Local loads and stores in the code, with this cap", "", "", "."});
    table.columns.push_back({"source"});
    SourceTexts texts(source);
    int most = 1;
    for (const SpillRow& entry : map.rows) most = std::max(most, std::ranges::max(entry.accesses));
    for (const SpillRow& entry : map.rows) {
        TableRow& row =
            table.rows.emplace_back(std::vector<Cell>{line_cell(entry.location),
                                                      {cause_names[entry.cause]},
                                                      number_cell(entry.loop_depth),
                                                      {to_string(entry.first_cap), cap_rank(entry.first_cap)}},
                                    texts.line_at(entry.location));
        for (const int accesses : entry.accesses)
            row.cells.push_back(
                accesses > 0 ? Cell{format_number(accesses), accesses, static_cast<double>(accesses) / most} : Cell{});
        row.cells.push_back({row.about});
        row.location = entry.location;
    }
    return table;
}

std::vector<ReportSection> spills_tables(const Results& results) {
    std::vector<ReportSection> tables;
    std::vector<Configuration> mapped;
    for (const Point& point : results.points) {
        if (!point.local_uses || std::ranges::contains(mapped, point.configuration.program())) continue;
        const SpillMap map = spill_map(spill_columns(results, mapped.emplace_back(point.configuration.program())));
        const std::string name = program_label(point.configuration);
        if (!map.rows.empty())
            tables.push_back({fmt("Local loads and stores in the code{}, by cap", name.empty() ? "" : " of " + name),
                              spills_table(map, results.source)});
    }
    return tables;
}

Table variants_table(const std::vector<VariantBuild>& builds, Cap cap, const Results* results) {
    const auto rates = results != nullptr ? rate_columns(rate_of(*results), best_of(*results)) : Columns<Point>();
    Table table{{{"variant"},
                 *registers_column().heading,
                 {"shared", "Static and dynamic, bytes per block", "B"},
                 *occupancy_column().heading,
                 {"ms", "From the sweep, if that measured this build", "", "ms"}}};
    for (const auto& column : rates) table.columns.push_back(*column.heading);
    for (const auto& column : local_columns()) table.columns.push_back(*column.heading);
    table.columns.push_back({"sets"});
    for (const auto& [name, build] : builds) {
        TableRow& row = table.rows.emplace_back(std::vector<Cell>{{name}});
        if (!build || !*build) {
            row.cells.resize(table.columns.size());
            row.cells.back() = {.text = build ? build->error().message : "compiling\u2026",
                                .is_alarming = build.has_value()};
            row.about = row.cells.back().text;
            continue;
        }
        const Inspection& seen = **build;
        const Resources& used = seen.kernel->resources;
        const Point* point = results == nullptr ? nullptr : point_for(*results, {cap, name}, seen);
        const bool is_timed = point != nullptr && point->status == Status::ok;
        row.cells.insert(row.cells.end(),
                         {cell_in(registers_column(), used),
                          seen.config ? number_cell(demand_of(used, *seen.config).shared_bytes) : Cell{},
                          seen.occupancy ? percent_cell(seen.occupancy->fraction) : Cell{},
                          is_timed ? number_cell(value_of(*point, Measure::time)) : Cell{}});
        for (const auto& column : rates) row.cells.push_back(is_timed ? cell_in(column, *point) : Cell{});
        for (const auto& column : local_columns()) row.cells.push_back(cell_in(column, used));
        row.cells.push_back({row.about = what_it_sets(seen.job.experiment, name)});
    }
    return table;
}

}  // namespace spillway
