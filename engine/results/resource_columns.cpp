#include "engine/results/resource_columns.hpp"

#include <cmath>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

Cell count_cell(std::optional<int> count, Digits digits) {
    if (!count) return unknown_cell();
    return {digits == Digits::grouped ? format_number(*count) : std::to_string(*count), *count};
}

/// For a figure that linking can add to.
Cell linked_cell(const Resources& used, int count, Digits digits) {
    return {used.marked(count_cell(count, digits).text), count};
}

ColumnOf<Resources> spill_column(std::string key, Column heading, std::optional<int> Frame::* part, Digits digits) {
    return {std::move(key), [part](const Resources& used) { return or_null(used.frame.*part); }, std::move(heading),
            [part, digits](const Resources& used) {
                Cell cell = count_cell(used.frame.*part, digits);
                cell.is_alarming = cell.number > 0;
                return cell;
            }};
}

Json callees_json(const Resources& used) {
    static const Columns<Resources> frame_columns = local_columns();
    Json list = Json::array();
    for (const auto& [name, symbol, frame] : used.callees) {
        const Resources own{.frame = frame};
        add_values(list.emplace_back(Json{{"name", name}, {"symbol", symbol}}), frame_columns, &own);
    }
    return list;
}

Json limiters_json(const Occupancy& occupancy) {
    Json list = Json::array();
    for (const Limiter limiter : occupancy.limiters) list.push_back(limiter_names[limiter]);
    return list;
}

}  // namespace

ColumnOf<Resources> registers_column(Digits digits) {
    return {"registers", &Resources::registers, Column{"registers", "Registers per thread", "", "Regs", "-"},
            [digits](const Resources& used) { return linked_cell(used, used.registers, digits); }};
}

Columns<Resources> local_columns(Digits digits) {
    return {{"stack_bytes", [](const Resources& used) { return used.frame.stack_bytes; },
             Column{"stack", "Stack frame, bytes", "B", "", "-"},
             [digits](const Resources& used) {
                 return used.unbounded_stack ? Cell{.text = "unbounded", .number = HUGE_VAL, .is_alarming = true}
                                             : linked_cell(used, used.frame.stack_bytes, digits);
             }},
            spill_column("spill_store_bytes", {"spill st", "Spill stores, bytes", "B", "Spill st.", "-"},
                         &Frame::spill_store_bytes, digits),
            spill_column("spill_load_bytes", {"spill ld", "Spill loads, bytes", "B", "Spill ld.", "-"},
                         &Frame::spill_load_bytes, digits)};
}

ColumnOf<Resources> shared_column(Digits digits) {
    return {"shared_bytes", &Resources::shared_bytes, Column{"shared", "Static shared memory, bytes", "B"},
            [digits](const Resources& used) { return linked_cell(used, used.shared_bytes, digits); }};
}

Columns<Resources> resource_columns(Digits digits) {
    Columns<Resources> columns = local_columns(digits);
    columns.insert(columns.begin(), registers_column(digits));
    columns.insert(columns.end(),
                   {shared_column(digits),
                    {"constant_bytes", &Resources::constant_bytes, Column{.name = "const", .unit = "B"},
                     [digits](const Resources& used) { return count_cell(used.constant_bytes, digits); }},
                    {"barriers", [](const Resources& used) { return or_null(used.barriers); }, Column{"barriers"},
                     [digits](const Resources& used) { return count_cell(used.barriers, digits); }},
                    {"unbounded_stack", &Resources::unbounded_stack},
                    {"lower_bound", &Resources::is_lower_bound},
                    {"callees", callees_json}});
    return columns;
}

ColumnOf<Occupancy> occupancy_column() {
    return {"occupancy", &Occupancy::fraction, Column{"occupancy", "Theoretical occupancy", "", "Occ.", "-"},
            [](const Occupancy& occupancy) { return percent_cell(occupancy.fraction); }};
}

ColumnOf<Occupancy> limiters_column() {
    return {"limiters", limiters_json, Column{"limited by"},
            [](const Occupancy& occupancy) { return Cell{describe(occupancy.limiters)}; }};
}

Columns<Occupancy> occupancy_columns() {
    return {occupancy_column(),
            {"blocks_per_sm", &Occupancy::blocks_per_sm},
            {"warps_per_sm", &Occupancy::warps_per_sm},
            limiters_column()};
}

Cell block_cell(std::optional<int> threads, bool is_guessed) {
    Cell cell = count_cell(threads, Digits::plain);
    if (threads && is_guessed) cell.text += '*';
    return cell;
}

void add_resources(Json& object, const std::optional<Resources>& resources) {
    static const Columns<Resources> columns = resource_columns(Digits::plain);
    add_values(object, columns, address_or_null(resources));
}

void add_occupancy(Json& object, const std::optional<Occupancy>& occupancy) {
    static const Columns<Occupancy> columns = occupancy_columns();
    add_values(object, columns, address_or_null(occupancy));
}

}  // namespace spillway
