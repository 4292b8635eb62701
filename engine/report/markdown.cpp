#include "engine/report/markdown.hpp"

#include <algorithm>
#include <numeric>

#include "engine/base/text.hpp"
#include "engine/report/contents.hpp"

namespace spillway {
namespace {

constexpr std::size_t most_rows = 50;  // forums limit a post's length

/// Each run of white space becomes one space, and other control characters go.
std::string one_line(std::string_view text) {
    std::string line;
    for (const unsigned char c : trim(text)) {
        if (std::isspace(c) == 0 && std::iscntrl(c) == 0) line += static_cast<char>(c);
        if (std::isspace(c) != 0 && !line.ends_with(' ')) line += ' ';
    }
    return line;
}

/// One line that reads as it is written, in a cell, a list or a paragraph, and makes no link.
std::string plain(std::string_view text) {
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

std::string code_block(std::string_view text, std::string_view language) {
    std::string fence = "```";
    while (text.contains(fence)) fence += fence;
    return fmt("{0}{1}\n{2}{3}{0}\n\n", fence, language, text, text.ends_with('\n') ? "" : "\n");
}

/// All, or else the fastest, in their order.
std::vector<std::size_t> rows_to_show(const Results& results, const Table& table) {
    std::vector<std::size_t> rows(table.rows.size());
    std::iota(rows.begin(), rows.end(), 0);
    std::ranges::stable_sort(rows, {}, [&](std::size_t row) {
        const Point& point = results.points[row];
        return std::tuple(!table.rows[row].is_bold, point.status != Status::ok,
                          point.times ? point.times->median_ms : 0);
    });
    rows.resize(std::min(rows.size(), most_rows));
    std::ranges::sort(rows);
    return rows;
}

std::string points(const Results& results, const ReportContents& contents) {
    const Table& table = contents.points;
    if (table.rows.empty()) return {};
    std::string headings = "|";
    std::string rule = "|";
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        headings += fmt(" {} |", plain(table.columns[column].short_heading(true)));
        rule += table.is_numeric(column) ? "--:|" : "---|";
    }
    std::string text = fmt("{}\n{}\n", headings, rule);
    for (const std::size_t index : rows_to_show(results, table)) {
        const TableRow& row = table.rows[index];
        text += "|";
        for (const Cell& cell : row.cells) {
            const std::string words = plain(cell.text);
            text += fmt(" {0}{1}{0} |", row.is_bold && !words.empty() ? "**" : "", words);
        }
        text += "\n";
    }
    text += "\n";
    if (table.rows.size() > most_rows)
        text += fmt("These are the {} {} of {} points.\n\n", results.gpu ? "fastest" : "first", most_rows,
                    table.rows.size());
    for (std::size_t i = 0; i < contents.notes.size(); ++i) text += fmt("{}. {}\n", i + 1, plain(contents.notes[i]));
    return contents.notes.empty() ? text : text + "\n";
}

std::string findings_markdown(const Results& results, const std::vector<Review>& reviews) {
    std::string text = reviews.empty() ? "" : "### Findings\n\n";
    for (const Review& review : reviews) {
        if (!review.subject.empty()) text += fmt("#### {}\n\n", plain(review.subject));
        for (const Finding& finding : review.findings)
            text += fmt("- **{}**{}. {} {}\n", title_of(finding.kind),
                        finding.location.is_known() ? ", " + plain(describe(finding.location)) : "",
                        plain(finding.evidence), plain(finding.advice));
        if (review.is_made) text += review.findings.empty() ? "No findings.\n\n" : "\n";
        if (!review.basis.empty() && (&review == &reviews.back() || review.basis != (&review + 1)->basis))
            text += plain(without_folder(review.basis, results)) + "\n\n";
    }
    return text;
}

}  // namespace

std::string markdown_report(const Results& results, const std::vector<Review>& reviews) {
    const ReportContents contents = report_contents(results);
    std::string text = fmt("## {}\n\n{}\n\n", plain(contents.title), plain(contents.verdict));
    for (const std::string& remark : contents.remarks) text += plain(remark) + "\n\n";
    text += points(results, contents) + findings_markdown(results, reviews) + "### Environment\n\n";
    for (const auto& [name, fact] : contents.environment) text += fmt("- {}: {}\n", name, plain(fact));
    text += fmt("\n### {}\n\n{}", plain(contents.source_name), code_block(results.source.text, "cpp"));
    if (!results.experiment.empty())
        text += fmt("### {}\n\n{}", plain(contents.experiment_name), code_block(results.experiment, "toml"));
    return text + "Made with Spillway.\n";
}

}  // namespace spillway
