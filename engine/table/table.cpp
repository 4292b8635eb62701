#include "engine/table/table.hpp"

#include <algorithm>
#include <cctype>
#include <ranges>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

constexpr std::size_t widest = 60;  // one long name must not push every row apart

/// In characters of UTF-8, as far as that matters.
std::size_t width_of(std::string_view text) {
    return std::ranges::count_if(text.substr(0, 4 * widest),
                                 [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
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

Cell unknown_cell() {
    return {"?", 0};
}

bool sorts_before(const Cell& a, const Cell& b) {
    if (a.number || b.number) return a.number && (!b.number || a.number < b.number);
    return !a.text.empty() && (b.text.empty() || a.text < b.text);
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
    std::vector<std::string> lines(table.rows.size() + 1);
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
        const Column& column = table.columns[i];
        if (!column.placeholder && table.is_empty(i)) continue;
        const std::string heading = column.heading();
        const std::string placeholder = column.placeholder.value_or("");
        std::vector<std::string_view> texts{heading};
        for (const TableRow& row : table.rows)
            texts.emplace_back(row.cells[i].text.empty() ? placeholder : row.cells[i].text);
        const std::size_t width = std::min(widest, std::ranges::max(std::views::transform(texts, width_of)));
        const bool is_right = table.is_numeric(i) || !placeholder.empty();
        for (std::size_t row = 0; row < texts.size(); ++row) {
            const std::size_t padding = width - std::min(width, width_of(texts[row]));
            lines[row].append(is_right ? padding : 0, ' ').append(texts[row]).append(is_right ? 2 : padding + 2, ' ');
        }
    }
    if (trim(lines.front()).empty()) lines.erase(lines.begin());
    std::string text;
    for (std::string& line : lines) text.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
    return text;
}

std::string to_text(const ReportSection& section) {
    std::string text = section.title + ":\n";
    for (const std::string& sentence : section.sentences) text += sentence + "\n";
    return section.data.rows.empty() ? text : text + to_text(section.data);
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
