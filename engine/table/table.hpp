#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/source/location.hpp"

namespace spillway {

/// Empty for what is not known.
struct Cell {
    std::string text;
    std::optional<double> number;  // aligns its column to the right, and is what it sorts by
    double bar = 0;                // how much of the cell a bar behind the text fills
    bool is_alarming = false;
    std::vector<double> bar_parts;  // in place of `bar`: one after the other, each in the colour of its place
    bool operator==(const Cell&) const = default;
};

struct Column {
    std::string name;
    std::string about;
    std::string unit;
    std::string short_name;                  // where room is scarce; empty for the same
    std::optional<std::string> placeholder;  // for its empty cells in text; with none, an empty column is left out

    /// "stack B".
    [[nodiscard]] std::string heading() const;
    /// "Stack", or with its unit "Stack B".
    [[nodiscard]] std::string short_heading(bool with_unit) const;
    bool operator==(const Column&) const = default;
};

struct TableRow {
    std::vector<Cell> cells;  // one for each column
    std::string about;
    bool is_bold = false;
    std::optional<Location> location;  // of the code that it is about
    bool operator==(const TableRow&) const = default;
};

/// What text, CSV, Markdown, HTML and the window's tables all render.
struct Table {
    std::vector<Column> columns;
    std::vector<TableRow> rows;

    [[nodiscard]] bool is_numeric(std::size_t column) const;
    [[nodiscard]] bool is_empty(std::size_t column) const;
    bool operator==(const Table&) const = default;
};

/// A part of a report.
struct ReportSection {
    std::string title;
    Table data;
    std::vector<std::string> sentences;  // before the table
};

[[nodiscard]] Cell number_cell(std::optional<double> number);
[[nodiscard]] Cell percent_cell(std::optional<double> fraction);
/// For a count that is not known: a question mark, which a reader cannot take for 0.
[[nodiscard]] Cell unknown_cell();

/// Numbers first, then texts, then empty cells.
[[nodiscard]] bool sorts_before(const Cell& a, const Cell& b);

[[nodiscard]] Table without_empty_columns(Table table);

/// Padded into columns, under their headings if they have any.
[[nodiscard]] std::string to_text(const Table& table);
[[nodiscard]] std::string to_text(const ReportSection& section);

/// Text that starts like a formula gets a leading apostrophe.
[[nodiscard]] std::string to_csv(const Table& table);

}  // namespace spillway
