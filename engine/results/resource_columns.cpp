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

Frame frame_in(FrameScope scope, const Resources& used) {
    return scope == FrameScope::own ? used.frame : used.total_frame();
}

ColumnOf<Resources> spill_column(std::string key, Column heading, std::optional<int> Frame::* part, Digits digits,
                                 FrameScope scope) {
    return {std::move(key), [=](const Resources& used) { return or_null(frame_in(scope, used).*part); },
            std::move(heading),
            [=](const Resources& used) {
                Cell cell = count_cell(frame_in(scope, used).*part, digits);
                cell.is_alarming = cell.number > 0;
                return cell;
            }};
}

Json with_frame(Json object, const Frame& frame) {
    static const Columns<Resources> frame_columns = local_columns();
    const Resources alone{.frame = frame};
    add_values(object, frame_columns, &alone);
    return object;
}

Json callees_json(const Resources& used) {
    Json list = Json::array();
    for (const auto& [name, symbol, frame] : used.callees)
        list.push_back(with_frame({{"name", name}, {"symbol", symbol}}, frame));
    return list;
}

/// Null where the totals are the kernel's own.
Json own_frame_json(const Resources& used) {
    return used.total_frame() == used.frame ? Json() : with_frame(Json::object(), used.frame);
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

Columns<Resources> local_columns(Digits digits, FrameScope scope) {
    return {{"stack_bytes", [scope](const Resources& used) { return frame_in(scope, used).stack_bytes; },
             Column{"stack", "Stack frame, bytes", "B", "", "-"},
             [digits, scope](const Resources& used) {
                 return used.unbounded_stack ? Cell{.text = "unbounded", .number = HUGE_VAL, .is_alarming = true}
                                             : linked_cell(used, frame_in(scope, used).stack_bytes, digits);
             }},
            spill_column("spill_store_bytes", {"spill st", "Spill stores, bytes", "B", "Spill st.", "-"},
                         &Frame::spill_store_bytes, digits, scope),
            spill_column("spill_load_bytes", {"spill ld", "Spill loads, bytes", "B", "Spill ld.", "-"},
                         &Frame::spill_load_bytes, digits, scope)};
}

ColumnOf<Resources> shared_column(Digits digits) {
    return {"shared_bytes", &Resources::shared_bytes, Column{"shared", "Static shared memory, bytes", "B"},
            [digits](const Resources& used) { return linked_cell(used, used.shared_bytes, digits); }};
}

Columns<Resources> resource_columns(Digits digits, FrameScope scope) {
    Columns<Resources> columns = local_columns(digits, scope);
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
    if (scope == FrameScope::with_callees) columns.push_back({"own_frame", own_frame_json});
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
    static const Columns<Resources> columns = resource_columns(Digits::plain, FrameScope::own);
    add_values(object, columns, address_or_null(resources));
}

void add_occupancy(Json& object, const std::optional<Occupancy>& occupancy) {
    static const Columns<Occupancy> columns = occupancy_columns();
    add_values(object, columns, address_or_null(occupancy));
}

}  // namespace spillway
