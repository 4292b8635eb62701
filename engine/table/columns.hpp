#pragma once

#include <functional>

#include "engine/table/json_values.hpp"
#include "engine/table/table.hpp"

namespace spillway {

/// One figure of an item, for every form of a report: its key and exact value in JSON, and its heading and cell in a
/// `Table`. A form that has no place for the figure has its two left out.
template <class Item>
struct ColumnOf {
    std::string key;
    std::function<Json(const Item&)> value_of;
    std::optional<Column> heading;
    std::function<Cell(const Item&)> cell_of;  // none for the value as it is
};

template <class Item>
using Columns = std::vector<ColumnOf<Item>>;

/// A number, a text, or empty for null.
[[nodiscard]] Cell cell_of(const Json& value);

template <class Item>
[[nodiscard]] Cell cell_in(const ColumnOf<Item>& column, const Item& item) {
    return column.cell_of ? column.cell_of(item) : cell_of(column.value_of(item));
}

template <class T>
[[nodiscard]] const T* address_or_null(const std::optional<T>& value) {
    return value ? &*value : nullptr;
}

/// The column of a part. `part_of` gives a pointer, and where that is null the figure is unknown.
template <class Item, class Part>
[[nodiscard]] ColumnOf<Item> part_column(const ColumnOf<Part>& column, auto part_of) {
    return {column.key,
            [part_of, value_of = column.value_of](const Item& item) {
                const Part* part = part_of(item);
                return part != nullptr ? value_of(*part) : Json();
            },
            column.heading,
            [part_of, column](const Item& item) {
                const Part* part = part_of(item);
                return part != nullptr ? cell_in(column, *part) : Cell{};
            }};
}

template <class Item, class Part>
void add_columns(Columns<Item>& columns, const Columns<Part>& more, auto part_of) {
    for (const ColumnOf<Part>& column : more) columns.push_back(part_column<Item>(column, part_of));
}

template <class Item>
[[nodiscard]] Columns<Item> joined(std::initializer_list<Columns<Item>> lists) {
    Columns<Item> all;
    for (const Columns<Item>& list : lists) all.insert(all.end(), list.begin(), list.end());
    return all;
}

/// A row for each item, at the item's location if it has one.
template <class Item>
[[nodiscard]] Table table_of(const Columns<Item>& columns, const std::vector<Item>& items) {
    Table table{.rows = std::vector<TableRow>(items.size())};
    for (const ColumnOf<Item>& column : columns) {
        if (!column.heading) continue;
        table.columns.push_back(*column.heading);
        for (std::size_t i = 0; i < items.size(); ++i) table.rows[i].cells.push_back(cell_in(column, items[i]));
    }
    if constexpr (requires { &Item::location; })
        for (std::size_t i = 0; i < items.size(); ++i) table.rows[i].location = items[i].location;
    return table;
}

/// With no item, each key is null.
template <class Item>
void add_values(Json& object, const Columns<Item>& columns, const Item* item) {
    for (const ColumnOf<Item>& column : columns)
        if (!column.key.empty()) object[column.key] = item != nullptr ? column.value_of(*item) : Json();
}

/// An object for each item, which starts with the item's location if it has one.
template <class Item>
[[nodiscard]] Json json_of(const Columns<Item>& columns, const std::vector<Item>& items) {
    Json list = Json::array();
    for (const Item& item : items) {
        Json& object = list.emplace_back(Json::object());
        if constexpr (requires { &Item::location; }) add_location(object, item.location);
        add_values(object, columns, &item);
    }
    return list;
}

}  // namespace spillway
