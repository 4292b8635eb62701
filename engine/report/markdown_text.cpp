#include "engine/report/markdown_text.hpp"

#include "engine/base/text.hpp"

namespace spillway {
namespace {

/// Each run of white space becomes one space, and other control characters go.
std::string one_line(std::string_view text) {
    std::string line;
    for (const unsigned char c : trim(text)) {
        if (std::isspace(c) == 0 && std::iscntrl(c) == 0) line += static_cast<char>(c);
        if (std::isspace(c) != 0 && !line.ends_with(' ')) line += ' ';
    }
    return line;
}

}  // namespace

std::string markdown_text(std::string_view text) {
    const std::string line = one_line(text);
    const std::size_t first_mark = line.find_first_not_of("0123456789");
    std::string escaped;
    for (std::size_t i = 0; i < line.size(); ++i) {
        const std::string_view head = std::string_view(line).substr(0, i);
        const std::string_view rest = std::string_view(line).substr(i);
        const bool starts_block = (i == 0 && (line[i] == '-' || line[i] == '+')) ||
                                  (i > 0 && i == first_mark &&
                                   (rest.starts_with(". ") || rest.starts_with(") ") || rest == "." || rest == ")"));
        const bool starts_link = rest.starts_with("://") || (line[i] == '.' && head.ends_with("www"));
        const bool is_in_word = line[i] == '_' && i > 0 && rest.size() > 1 &&
                                std::isalnum(static_cast<unsigned char>(head.back())) != 0 &&
                                std::isalnum(static_cast<unsigned char>(rest[1])) != 0;
        if (starts_block || starts_link || (std::string_view("\\`*_[]<>|#~&$").contains(line[i]) && !is_in_word))
            escaped += '\\';
        escaped += line[i];
    }
    return escaped;
}

std::string markdown_table(const Table& table, const std::vector<std::size_t>& rows) {
    std::string headings = "|";
    std::string rule = "|";
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        headings += fmt(" {} |", markdown_text(table.columns[column].short_heading(true)));
        rule += table.is_numeric(column) ? "--:|" : "---|";
    }
    std::string text = fmt("{}\n{}\n", headings, rule);
    for (const std::size_t index : rows) {
        const TableRow& row = table.rows[index];
        text += "|";
        for (const Cell& cell : row.cells) {
            const std::string words = markdown_text(cell.text);
            text += fmt(" {0}{1}{0} |", row.is_bold && !words.empty() ? "**" : "", words);
        }
        text += "\n";
    }
    return text + "\n";
}

}  // namespace spillway
