#pragma once

#include "engine/table/columns.hpp"

namespace spillway {

[[nodiscard]] inline Cell line_cell(const Location& location) {
    return location.is_known() ? Cell{to_string(location), location.line()} : Cell{};
}

/// For items with a location. JSON has that in keys of its own.
template <class Item>
[[nodiscard]] ColumnOf<Item> line_column(const Column& heading) {
    return {.heading = heading, .cell_of = [](const Item& item) { return line_cell(item.location); }};
}

}  // namespace spillway
