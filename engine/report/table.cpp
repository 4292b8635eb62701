#include "engine/report/table.hpp"

#include <algorithm>
#include <cctype>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

/// In characters of UTF-8.
std::size_t width_of(const std::string& text) {
    return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

std::string csv_field(const Cell& cell) {
    if (cell.number) return cell.text;
    std::string text = escape_controls(cell.text, "\t\r\n");
    if (!text.empty() && std::string_view("=+-@\t\r").contains(text[0])) text.insert(0, "'");
    return text.find_first_of(",;\"\r\n") == std::string::npos ? text : "\"" + replace_all(text, "\"", "\"\"") + "\"";
}

}  // namespace

std::string Column::heading() const {
    return unit.empty() ? name : name + " " + unit;
}

std::string Column::short_heading(bool with_unit) const {
    std::string text = short_name.empty() ? name : short_name;
    if (short_name.empty() && !text.empty()) text[0] = static_cast<char>(std::toupper(text[0]));
    return with_unit && !unit.empty() ? text + " " + unit : text;
}

bool Table::is_numeric(std::size_t column) const {
    return std::ranges::any_of(rows, [&](const TableRow& row) { return row.cells.at(column).number.has_value(); });
}

bool Table::is_empty(std::size_t column) const {
    return std::ranges::all_of(rows, [&](const TableRow& row) { return row.cells.at(column).text.empty(); });
}

Cell number_cell(std::optional<double> number) {
    return {number.transform(format_number).value_or(""), number};
}

Cell percent_cell(std::optional<double> fraction) {
    return {fraction.transform(format_percent).value_or(""), fraction};
}

Table without_empty_columns(Table table) {
    for (auto column = std::ssize(table.columns); column-- > 0;) {
        if (!table.is_empty(column)) continue;
        table.columns.erase(table.columns.begin() + column);
        for (TableRow& row : table.rows) row.cells.erase(row.cells.begin() + column);
    }
    return table;
}

std::string to_text(const Table& table) {
    constexpr std::size_t widest = 60;  // one long name must not push every row apart
    std::vector<std::string> lines(table.rows.size() + 1);
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
        const Column& column = table.columns[i];
        if (!column.placeholder && table.is_empty(i)) continue;
        std::vector<std::string> texts{column.heading()};
        for (const TableRow& row : table.rows)
            texts.push_back(row.cells[i].text.empty() ? column.placeholder.value_or("") : row.cells[i].text);
        const std::size_t width = std::min(widest, width_of(std::ranges::max(texts, {}, width_of)));
        const bool is_right = table.is_numeric(i) || !column.placeholder.value_or("").empty();
        for (std::size_t row = 0; row < texts.size(); ++row) {
            const std::string padding(width - std::min(width, width_of(texts[row])), ' ');
            lines[row] += (is_right ? padding + texts[row] : texts[row] + padding) + "  ";
        }
    }
    if (trim(lines.front()).empty()) lines.erase(lines.begin());
    std::string text;
    for (std::string& line : lines) text += line.erase(line.find_last_not_of(' ') + 1) + "\n";
    return text;
}

std::string to_csv(const Table& table) {
    std::vector<std::string> fields(table.columns.size());
    std::ranges::transform(table.columns, fields.begin(), &Column::heading);
    std::string csv = join(fields, ",") + "\n";
    for (const TableRow& row : table.rows) {
        std::ranges::transform(row.cells, fields.begin(), csv_field);
        csv += join(fields, ",") + "\n";
    }
    return csv;
}

}  // namespace spillway
