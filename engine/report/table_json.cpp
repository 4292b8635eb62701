#include "engine/report/table_json.hpp"

#include <cmath>

namespace spillway {
namespace {

Json cell_json(const Cell& cell) {
    if (!cell.number) return text_or_null(cell.text);
    const bool is_whole = std::trunc(*cell.number) == *cell.number && std::abs(*cell.number) < 1e15;
    return is_whole ? Json(static_cast<std::int64_t>(*cell.number)) : Json(*cell.number);
}

}  // namespace

Json table_json(const Table& table) {
    Json list = Json::array();
    for (const TableRow& row : table.rows) {
        Json& object = list.emplace_back(row.location ? location_json(*row.location) : Json::object());
        for (const auto& [column, cell] : std::views::zip(table.columns, row.cells))
            if (!column.key.empty()) object[column.key] = cell_json(cell);
    }
    return list;
}

}  // namespace spillway
