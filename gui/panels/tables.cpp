#include "gui/panels/tables.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/experiment/variants.hpp"
#include "engine/sweep/caps.hpp"
#include "gui/charts/point_marks.hpp"

namespace spillway::gui {
namespace {

void add_local_headings(TableData& table) {
    table.headings.insert(table.headings.end(), {{"Stack", "The stack frame, bytes"},
                                                 {"Spill st.", "Spill stores, bytes"},
                                                 {"Spill ld.", "Spill loads, bytes"}});
}

/// For a figure that linking can add to.
Cell linked_cell(const Resources& resources, int figure) {
    return {resources.marked(format_number(figure)), figure};
}

void add_local_cells(TableRow& row, const std::optional<Resources>& resources) {
    row.cells.push_back(resources ? linked_cell(*resources, resources->frame.stack_bytes) : Cell{});
    for (const auto part : {&Frame::spill_store_bytes, &Frame::spill_load_bytes}) {
        Cell& cell = row.cells.emplace_back(resources ? number_cell(resources->frame.*part) : Cell{});
        cell.is_alarming = cell.number > 0;
    }
}

Cell occupancy_cell(const std::optional<Occupancy>& occupancy) {
    return occupancy ? percent_cell(occupancy->fraction) : Cell{};
}

Cell line_cell(const Location& location) {
    return location.is_known() ? Cell{to_string(location), location.line()} : Cell{};
}

const Point* best_of(const Results& results) {
    const auto best = best_point(results);
    return best ? &results.points[*best] : nullptr;
}

/// With a bar for its share of the best point's.
Cell rate_cell(const Point& point, Measure rate, const Point* best) {
    Cell cell = rate == Measure::time ? Cell{} : number_cell(value_of(point, rate));
    if (cell.number && best != nullptr) cell.bar = *cell.number / value_of(*best, rate).value_or(*cell.number);
    return cell;
}

Cell status_cell(const Results& results, const Point& point, bool is_best) {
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

}  // namespace

TableData points_table(const Results& results) {
    const Measure rate = rate_of(results);
    const Point* best = best_of(results);
    TableData table{{{"Variant", "The variant, and the defines that were varied"},
                     {"Block", "Threads a block"},
                     {"Cap", "The most registers that a thread may use"},
                     {"Unused", "Shared memory that is there only to lower the occupancy"},
                     {"Regs", "Registers a thread"},
                     {"Occ.", "Theoretical occupancy"},
                     {"Achieved", "Occupancy, as Nsight Compute measured it"},
                     {"DRAM MB", "Read and written, as Nsight Compute measured it"},
                     {rate == Measure::items ? "M items/s" : title_of(rate), "The work over the median time"},
                     {"ms", "The median time of a launch"},
                     {"Spread", "Between the quartiles, as a share of the median"},
                     {"Status"}}};
    add_local_headings(table);
    table.headings.push_back({"Notes"});
    for (const Point& point : results.points) {
        const Recipe& recipe = point.recipe;
        const int padding = recipe.padding_bytes;
        TableRow& row = table.rows.emplace_back(
            std::vector<Cell>{{program_label(recipe)},
                              recipe.block ? Cell{to_string(*recipe.block), recipe.block->volume()} : Cell{},
                              {to_string(recipe.cap), cap_rank(recipe.cap)},
                              padding > 0 ? Cell{fmt("{:.0f} KiB", padding / 1024.0), padding} : Cell{},
                              point.resources ? linked_cell(*point.resources, point.resources->registers) : Cell{},
                              occupancy_cell(point.occupancy),
                              percent_cell(point.hardware.value_or(HardwareCounts{}).achieved_occupancy),
                              number_cell(value_of(point, Measure::dram)),
                              rate_cell(point, rate, best),
                              number_cell(value_of(point, Measure::time)),
                              percent_cell(point.times.and_then(&Times::relative_spread)),
                              status_cell(results, point, &point == best)},
            point_details(point), &point == best);
        add_local_cells(row, point.resources);
        row.cells.push_back({replace_all(comments_on(point), "\n", " ")});
    }
    return table;
}

TableData variants_table(const VariantBuilds& builds, const Results* results) {
    const Measure rate = results != nullptr ? rate_of(*results) : Measure::time;
    TableData table{{{"Variant"},
                     {"Regs", "Registers a thread"},
                     {"Shared", "Static and dynamic, bytes a block"},
                     {"Occ.", "Theoretical occupancy"},
                     {"ms", "From the sweep, if that measured this very build"},
                     {rate == Measure::items ? "M items/s" : title_of(rate), "The work over that time"}}};
    add_local_headings(table);
    table.headings.push_back({"Sets"});
    for (const auto& [name, build] : builds.entries()) {
        TableRow& row = table.rows.emplace_back(std::vector<Cell>{{name}});
        if (!build || !*build) {
            row.cells.resize(table.headings.size());
            row.cells.back() = {.text = build ? build->error().message : "compiling\u2026",
                                .is_alarming = build.has_value()};
            row.about = row.cells.back().text;
            continue;
        }
        const Inspection& seen = **build;
        const Resources& used = seen.kernel->resources;
        const Point* point = results == nullptr ? nullptr : point_for(*results, {builds.cap(), name}, seen);
        const bool is_timed = point != nullptr && point->status == Status::ok;
        row.cells.insert(row.cells.end(), {linked_cell(used, used.registers),
                                           seen.shape ? number_cell(demand_of(used, *seen.shape).shared_bytes) : Cell{},
                                           occupancy_cell(seen.occupancy),
                                           is_timed ? number_cell(value_of(*point, Measure::time)) : Cell{},
                                           is_timed ? rate_cell(*point, rate, best_of(*results)) : Cell{}});
        add_local_cells(row, used);
        row.cells.push_back({row.about = what_it_sets(seen.job.experiment, name)});
    }
    return table;
}

TableData spills_table(const SpillMap& map, const Results& results) {
    TableData table{
        {{"Line"}, {"Cause"}, {"From cap", "The loosest cap at which this line uses local memory for this cause"}}};
    for (const std::size_t point : map.points)
        table.headings.push_back(
            {to_string(results.points[point].recipe.cap), "Local loads and stores in the code, with this cap"});
    table.headings.push_back({"Source"});
    SourceTexts texts(results.source);
    int most = 1;
    for (const SpillRow& entry : map.rows) most = std::max(most, std::ranges::max(entry.accesses));
    for (const SpillRow& entry : map.rows) {
        TableRow& row =
            table.rows.emplace_back(std::vector<Cell>{line_cell(entry.location),
                                                      {cause_names[entry.cause]},
                                                      {to_string(entry.first_cap), cap_rank(entry.first_cap)}},
                                    texts.line_at(entry.location));
        for (const int accesses : entry.accesses)
            row.cells.push_back(
                accesses > 0 ? Cell{format_number(accesses), accesses, static_cast<double>(accesses) / most} : Cell{});
        row.cells.push_back({row.about});
    }
    return table;
}

TableData live_values_table(const std::vector<LiveValues>& values, const Source& source) {
    SourceTexts texts(source);
    TableData table{{{"Line", "The line that works on the value"},
                     {"Live", "How many registers hold this line's values"},
                     {"Source"},
                     {"Registers"}}};
    std::size_t total = 0;
    for (const LiveValues& each : values) total += each.registers.count();
    for (const auto& [line, registers] : values) {
        const auto count = static_cast<double>(registers.count());
        table.rows.push_back({{line_cell(line),
                               {format_number(count), count, count / static_cast<double>(total)},
                               {line.is_known() ? texts.line_at(line) : "(the stack pointer, and values with no line)"},
                               {to_string(registers)}},
                              to_string(registers)});
    }
    return table;
}

TableData register_table(const Inspection& inspection, int number, const std::vector<std::size_t>& rows) {
    TableData table{{{"Line"}, {"Address"}, {fmt("R{} is", number)}, {"Instruction"}}};
    for (const std::size_t row : rows) {
        const ListingLine& line = inspection.sass->at(row);
        const RegisterUse& use = inspection.pressure->at(row);
        table.rows.push_back({{line_cell(line.location()),
                               {fmt("{:04x}", line.address.value_or(0)), row},
                               {!use.written[number] ? "read"
                                : use.read[number]   ? "read, written"
                                                     : "written"},
                               {line.text}}});
    }
    return table;
}

}  // namespace spillway::gui
