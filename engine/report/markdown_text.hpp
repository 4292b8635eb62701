#pragma once

#include "engine/table/table.hpp"

namespace spillway {

/// One line that reads as it is written, in a cell, a list or a paragraph, and makes no link.
[[nodiscard]] std::string markdown_text(std::string_view text);

/// Those rows of the table, and a blank line.
[[nodiscard]] std::string markdown_table(const Table& table, const std::vector<std::size_t>& rows);

}  // namespace spillway
