#include "engine/report/sweep_tables.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/experiment/variants.hpp"
#include "engine/report/cells.hpp"
#include "engine/report/point_details.hpp"
#include "engine/results/json.hpp"
#include "engine/results/resource_columns.hpp"
#include "engine/results/results_file.hpp"

namespace spillway {
namespace {

const Point* best_of(const Results& results) {
    const auto best = best_point(results);
    return best ? &results.points[*best] : nullptr;
}

Column rate_column(Measure rate) {
    if (rate == Measure::time) return {};
    return {title_of(rate), "The work divided by the median time", "", rate == Measure::items ? "M items/s" : "", "-"};
}

/// With a bar for its share of the best point's.
Cell rate_cell(const Point& point, Measure rate, const Point* best) {
    Cell cell = rate == Measure::time ? Cell{} : number_cell(value_of(point, rate));
    if (cell.number && best != nullptr) cell.bar = *cell.number / value_of(*best, rate).value_or(*cell.number);
    return cell;
}

Cell progress_cell(const Results& results, const Point& point, bool is_best) {
    if (is_best) return {"fastest"};
    if (point.status == Status::not_launched && !results.gpu) return {};
    return {.text = point.is_pending ? "\u2026" : replace_all(status_names[point.status], "_", " "),
            .is_alarming = point.status != Status::ok && point.status != Status::not_launched};
}

std::string what_it_sets(const Experiment& experiment, const std::string& variant) {
    std::vector<std::string> parts;
    for (const auto& [key, setting] : settings_of_variant(experiment, variant).value_or(Settings{}))
        parts.push_back(key == "compile.defines" ? join(setting.items, " ")
                                                 : fmt("{} = {}", key, join(setting.items, ", ")));
    return join(parts, "; ");
}

/// Builds a table of points column by column.
class PointColumns {
public:
    explicit PointColumns(const Results& results) : results_(results), best_(best_of(results)) {
        for (const Point& point : results.points)
            table.rows.push_back({.about = point_details(point), .is_bold = &point == best_});
    }

    void add(Column column, const auto& cell_of) {
        table.columns.push_back(std::move(column));
        for (std::size_t i = 0; i < table.rows.size(); ++i) table.rows[i].cells.push_back(cell_of(results_.points[i]));
    }

    /// The column of a part that a point may lack.
    template <class Part>
    void add(const ColumnOf<Part>& column, std::optional<Part> Point::* part) {
        add(*column.heading,
            [&](const Point& point) { return point.*part ? cell_in(column, *(point.*part)) : Cell{}; });
    }

    void add_configuration() {
        add({"variant", "The variant, and the defines that were varied"},
            [](const Point& point) { return Cell{program_label(point.configuration)}; });
        add({"block", "Threads per block"}, [](const Point& point) {
            const auto& block = point.configuration.block;
            return block ? Cell{to_string(*block), block->volume()} : Cell{};
        });
        add({"cap", "Maximum registers per thread"}, [](const Point& point) {
            return Cell{to_string(point.configuration.cap), cap_rank(point.configuration.cap)};
        });
        add({"padding", "Shared memory that is there only to lower the occupancy"}, [](const Point& point) {
            const int bytes = point.configuration.padding_bytes;
            return bytes > 0 ? Cell{format_bytes(bytes), bytes} : Cell{};
        });
        add(registers_column(), &Point::resources);
    }

    void add_memory() {
        for (const auto& column : local_columns()) add(column, &Point::resources);
        add({"spill time", "The share of the time that spill loads and stores take, with the waits for them"},
            [](const Point& point) {
                if (!point.profile || !point.resources || !point.resources->spills()) return Cell{};
                const double share = point.profile->whole.spills;
                return Cell{format_share(share), share, share, share >= harmless_spill_share};
            });
        if (std::ranges::any_of(results_.points,
                                [](const Point& point) { return point.configuration.edit.spills_to_shared; }))
            add({"shared", "Static shared memory, KiB", "KiB", "", "-"}, [](const Point& point) {
                const auto size = value_of(point, Measure::shared);
                return point.resources ? Cell{point.resources->marked(format_number(*size)), size} : Cell{};
            });
    }

    void add_occupancy() {
        add(occupancy_column(), &Point::occupancy);
        add({"achieved", "Achieved occupancy, from Nsight Compute"}, [](const Point& point) {
            return percent_cell(point.hardware.value_or(HardwareCounts{}).achieved_occupancy);
        });
        add({"DRAM MB", "Read and written, from Nsight Compute"},
            [](const Point& point) { return number_cell(value_of(point, Measure::dram)); });
    }

    void add_times() {
        add({"ms", "The median time of a launch", "", "ms", "-"},
            [](const Point& point) { return number_cell(value_of(point, Measure::time)); });
        add({"spread", "The interquartile range, as a share of the median", "", "", "-"},
            [](const Point& point) { return percent_cell(point.times.and_then(&Times::relative_spread)); });
    }

    void add_rate() {
        const Measure rate = rate_of(results_);
        add(rate_column(rate), [&](const Point& point) { return rate_cell(point, rate, best_); });
    }

    void add_progress() {
        add({"status"}, [&](const Point& point) { return progress_cell(results_, point, &point == best_); });
    }

    Table table;

private:
    const Results& results_;
    const Point* best_;
};

}  // namespace

Table points_table(const Results& results, PointsLayout layout) {
    PointColumns columns(results);
    columns.add_configuration();
    if (layout == PointsLayout::resources_first) {
        columns.add_memory();
        columns.add_occupancy();
        columns.add_times();
        columns.add_rate();
        columns.add({"status"}, [](const Point& point) { return Cell{status_names[point.status]}; });
    } else {
        columns.add_occupancy();
        columns.add_rate();
        columns.add_times();
        columns.add_progress();
        columns.add_memory();
    }
    columns.add({.name = "notes", .placeholder = ""},
                [](const Point& point) { return Cell{replace_all(comments_on(point), "\n", " ")}; });
    return std::move(columns.table);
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
                             "dram_write_bytes"})
        table.columns.push_back({name});
    for (const Point& point : results.points) {
        Json values = point_json(point);
        values.update({{"kernel", point.kernel.empty() ? results.kernel : point.kernel},
                       {"variant", program_label(point.configuration)},
                       {"device", results.gpu ? results.gpu->name : ""},
                       {"compiler", compiler_label(results.options.compiler, results.compiler_version)},
                       {"arch", results.options.arch.name()},
                       {"cache", point.times ? cache_names[results.timing.cache] : ""},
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
    const Measure rate = results != nullptr ? rate_of(*results) : Measure::time;
    Table table{{{"variant"},
                 *registers_column().heading,
                 {"shared", "Static and dynamic, bytes per block", "B"},
                 *occupancy_column().heading,
                 {"ms", "From the sweep, if that measured this build", "", "ms"},
                 rate_column(rate)}};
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
                          is_timed ? number_cell(value_of(*point, Measure::time)) : Cell{},
                          is_timed ? rate_cell(*point, rate, best_of(*results)) : Cell{}});
        for (const auto& column : local_columns()) row.cells.push_back(cell_in(column, used));
        row.cells.push_back({row.about = what_it_sets(seen.job.experiment, name)});
    }
    return table;
}

}  // namespace spillway
