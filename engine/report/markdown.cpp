#include "engine/report/markdown.hpp"

#include <algorithm>
#include <numeric>

#include "engine/base/text.hpp"
#include "engine/report/contents.hpp"
#include "engine/report/markdown_text.hpp"
#include "engine/report/profile_tables.hpp"

namespace spillway {
namespace {

constexpr std::size_t most_rows = 50;  // forums limit a post's length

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
    std::string text = markdown_table(table, rows_to_show(results, table));
    if (table.rows.size() > most_rows)
        text += fmt("These are the {} {} of {} points.\n\n", results.gpu ? "fastest" : "first", most_rows,
                    table.rows.size());
    for (std::size_t i = 0; i < contents.notes.size(); ++i)
        text += fmt("{}. {}\n", i + 1, markdown_text(contents.notes[i]));
    return contents.notes.empty() ? text : text + "\n";
}

std::string findings_markdown(const Results& results, const std::vector<Review>& reviews) {
    std::string text = reviews.empty() ? "" : "### Findings\n\n";
    for (const Review& review : reviews) {
        if (!review.subject.empty()) text += fmt("#### {}\n\n", markdown_text(review.subject));
        for (const Finding& finding : review.findings)
            text += fmt("- **{}**{}{}. {}\n", title_of(finding.kind),
                        finding.location.is_known() ? ", " + markdown_text(describe(finding.location)) : "",
                        describe_stake(finding).empty() ? "" : ", " + describe_stake(finding),
                        markdown_text(std::string(trim(finding.evidence + " " + finding.advice))));
        if (review.is_made) text += review.findings.empty() ? "No findings.\n\n" : "\n";
        if (!review.basis.empty() && (&review == &reviews.back() || review.basis != (&review + 1)->basis))
            text += markdown_text(without_folder(review.basis, results)) + "\n\n";
    }
    return text;
}

}  // namespace

std::string markdown_report(const Results& results, const std::vector<Review>& reviews) {
    const ReportContents contents = report_contents(results);
    std::string text = fmt("## {}\n\n{}\n\n", markdown_text(contents.title), markdown_text(contents.verdict));
    for (const std::string& remark : contents.remarks) text += markdown_text(remark) + "\n\n";
    text += points(results, contents);
    if (!contents.profile.empty()) text += markdown_text(contents.profile.front().sentences.front()) + "\n\n";
    text += findings_markdown(results, reviews) + "### Environment\n\n";
    for (const auto& [name, fact] : contents.environment) text += fmt("- {}: {}\n", name, markdown_text(fact));
    text += fmt("\n### {}\n\n{}", markdown_text(contents.source_name),
                code_block(without_folder(results.source.text, results), "cpp"));
    if (!results.experiment.empty())
        text += fmt("### {}\n\n{}", markdown_text(contents.experiment_name),
                    code_block(without_folder(results.experiment, results), "toml"));
    return text + "Made with Spillway.\n";
}

}  // namespace spillway
