#include "engine/report/cells.hpp"

#include "engine/base/text.hpp"

namespace spillway {

Column registers_column() {
    return {"registers", "Registers per thread", "", "Regs", "-"};
}

Column occupancy_column() {
    return {"occupancy", "Theoretical occupancy", "", "Occ.", "-"};
}

std::vector<Column> local_columns() {
    return {{"stack", "Stack frame, bytes", "B", "", "-"},
            {"spill st", "Spill stores, bytes", "B", "Spill st.", "-"},
            {"spill ld", "Spill loads, bytes", "B", "Spill ld.", "-"}};
}

Cell linked_cell(const Resources& resources, double figure) {
    return {resources.marked(format_number(figure)), figure};
}

std::vector<Cell> local_cells(const std::optional<Resources>& resources) {
    if (!resources) return {{}, {}, {}};
    std::vector<Cell> cells{linked_cell(*resources, resources->frame.stack_bytes)};
    for (const auto part : {&Frame::spill_store_bytes, &Frame::spill_load_bytes}) {
        Cell& cell = cells.emplace_back(number_cell(resources->frame.*part));
        cell.is_alarming = cell.number > 0;
    }
    return cells;
}

Cell line_cell(const Location& location) {
    return location.is_known() ? Cell{to_string(location), location.line()} : Cell{};
}

}  // namespace spillway
