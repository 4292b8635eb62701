#include "gui/report/html_report.hpp"

#include <QFile>
#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/report/contents.hpp"
#include "engine/report/optimization_report.hpp"
#include "engine/report/profile_tables.hpp"
#include "gui/charts/candidates_chart.hpp"
#include "gui/charts/chart_export.hpp"
#include "gui/charts/sweep_chart.hpp"
#include "gui/common/theme.hpp"
#include "gui/report/html_text.hpp"

namespace spillway::gui {
namespace {

std::string element(std::string_view tag, std::string_view text, std::string_view css_class = {}) {
    return fmt("<{0}{1}>{2}</{0}>\n", tag, css_class.empty() ? "" : fmt(R"( class="{}")", css_class), html_text(text));
}

std::string list(std::string_view tag, std::string_view css_class, const std::vector<std::string>& items) {
    std::string html;
    for (const std::string& item : items) html += element("li", item);
    return items.empty() ? "" : fmt("<{0} class=\"{1}\">\n{2}</{0}>\n", tag, css_class, html);
}

/// The window's colours, which the charts are drawn in too.
std::string colour_variables(bool dark) {
    const Colours scheme = colours_for(dark);
    std::string css = fmt(":root {{ color-scheme: {};", dark ? "dark" : "light");
    for (const auto& [name, colour] : {std::pair{"background", scheme.background},
                                       {"text", scheme.text},
                                       {"faint", scheme.faint_text},
                                       {"grid", scheme.grid},
                                       {"accent", scheme.accent},
                                       {"warning", scheme.warning},
                                       {"good", scheme.good}})
        css += fmt(" --{}: {};", name, colour.name().toStdString());
    for (std::size_t i = 0; i < stall_group_names.entries.size(); ++i)
        css += fmt(" --stall{}: {};", i, scheme.bar_part(i).name().toStdString());
    return css + " }";
}

std::string head(const std::string& title) {
    QFile sheet(":/report.css");
    const std::string rules = sheet.open(QIODevice::ReadOnly) ? sheet.readAll().toStdString() : "";
    return fmt(R"(<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="generator" content="Spillway">
{}<style>
{}
@media screen and (prefers-color-scheme: dark) {{ {} }}
{}</style>
</head>
)",
               element("title", title), colour_variables(false), colour_variables(true), rules);
}

std::string page(const std::string& title, const std::string& body) {
    return fmt("<!DOCTYPE html>\n<html lang=\"en\">\n{}<body>\n<main>\n{}</main>\n</body>\n</html>\n", head(title),
               body);
}

/// The usual chart, and those others that the results have something for.
std::vector<ChartData> report_charts(const Results& results) {
    std::vector<ChartData> charts{chart_data(results)};
    const bool has_times =
        std::ranges::any_of(results.points, [](const Point& each) { return each.times.has_value(); });
    const bool has_caps = std::ranges::any_of(results.points, [&](const Point& point) {
        return point.configuration.cap != results.points.front().configuration.cap;
    });
    for (const ChartKind kind : {ChartKind::progress, ChartKind::importance, ChartKind::heat_map})
        if (results.is_search()) charts.push_back(chart_data(results, {.kind = kind}));
    if (has_times && has_caps && !results.is_search()) {
        Results untimed = results;
        for (Point& point : untimed.points) {
            point.times.reset();
            point.is_pending = false;
        }
        charts.push_back(chart_data(untimed, {.x = Measure::cap}));
    }
    // What takes a heat map has too many series to tell apart under a roof.
    if (results.ceilings && !charts.front().heat_map)
        charts.push_back(chart_data(results, {.kind = ChartKind::roofline}));
    std::erase_if(charts, [](const ChartData& chart) { return chart.is_empty(); });
    for (ChartData& chart : charts) chart.verdict.clear();  // the page starts with it
    return charts;
}

std::string figure(const ChartData& chart) {
    std::string html = "<figure>\n";
    for (const auto& [shade, css_class] : {std::pair{Shade::light, "light"}, {Shade::dark, "dark"}})
        html += fmt("<div class=\"{}\" role=\"img\" aria-label=\"{}\">{}</div>\n", css_class, html_text(chart.title),
                    inline_svg(chart, shade));
    return html + "</figure>\n";
}

std::string stacked_bar(const std::vector<double>& parts) {
    std::string html;
    for (std::size_t i = 0; i < parts.size(); ++i)
        if (parts[i] > 0)
            html += fmt(R"(<i style="width: {:.1f}%; background: var(--stall{}) "></i>)", 100 * parts[i], i);
    return parts.empty() ? "" : fmt(R"(<span class="bar">{}</span>)", html);
}

std::string stall_legend() {
    std::string html;
    for (const auto& [group, name] : stall_group_names.entries)
        html += fmt(R"(<i style="background: var(--stall{}) "></i>{} )", std::to_underlying(group), name);
    return fmt("<p class=\"aside legend\">{}</p>\n", html);
}

std::string table(const Table& data) {
    constexpr std::size_t longest_unwrapped = 30;
    if (data.rows.empty()) return {};
    std::vector<std::string> classes;
    std::string html = "<div class=\"scrolls\"><table>\n<thead><tr>";
    for (const Column& column : data.columns) {
        classes.emplace_back(data.is_numeric(classes.size()) ? "number" : "words");
        html += fmt(R"(<th class="{}" title="{}">{}</th>)", classes.back(), html_text(column.about),
                    html_text(column.short_heading(true)));
    }
    html += "</tr></thead>\n<tbody>\n";
    for (const TableRow& row : data.rows) {
        html += row.is_bold ? R"(<tr class="best">)" : "<tr>";
        for (std::size_t i = 0; i < row.cells.size(); ++i) {
            const Cell& cell = row.cells[i];
            html += fmt(R"(<td class="{}{}{}"{}>{}</td>)", classes[i], cell.is_alarming ? " alarming" : "",
                        cell.text.size() > longest_unwrapped ? " long" : "",
                        cell.bar > 0 ? fmt(R"( style="--bar: {:.0f}%")", 100 * std::min(cell.bar, 1.0)) : "",
                        stacked_bar(cell.bar_parts) + html_text(cell.text));
        }
        html += "</tr>\n";
    }
    return html + "</tbody>\n</table></div>\n";
}

std::string sections(const std::vector<ReportSection>& all) {
    std::string html;
    for (const auto& [title, data, sentences] : all) {
        html += element("h3", title);
        for (const std::string& sentence : sentences) html += element("p", sentence);
        html += table(data);
    }
    return html;
}

std::string findings(const Results& results, const std::vector<Review>& reviews) {
    std::string html = reviews.empty() ? "" : element("h2", "Findings");
    for (const Review& review : reviews) {
        if (!review.subject.empty()) html += element("h3", review.subject);
        if (review.is_made && review.findings.empty()) html += element("p", "No findings.");
        for (const Finding& finding : review.findings)
            html +=
                fmt("<div class=\"finding\">\n<p><b>{}</b>{}{}</p>\n{}{}</div>\n", html_text(title_of(finding.kind)),
                    !finding.location.is_known()      ? ""
                    : finding.location.header.empty() ? fmt(R"( <a href="#L{0}">line {0}</a>)", finding.location.line())
                                                      : " " + html_text(describe(finding.location)),
                    describe_stake(finding).empty() ? "" : ", " + describe_stake(finding),
                    element("p", finding.evidence), finding.advice.empty() ? "" : element("p", finding.advice));
        if (!review.loops.rows.empty()) html += element("p", "Its loops:") + table(review.loops);
        if (!review.basis.empty() && (&review == &reviews.back() || review.basis != (&review + 1)->basis))
            html += element("p", without_folder(review.basis, results), "aside");
    }
    return html;
}

std::string environment(const std::vector<Fact>& facts) {
    std::string html;
    for (const auto& [name, text] : facts) html += element("dt", name) + element("dd", text);
    return element("h2", "Environment") + "<dl>\n" + html + "</dl>\n";
}

std::string sources(const Results& results, const ReportContents& contents, const std::vector<Review>& reviews) {
    std::set<int> marked;
    for (const Review& review : reviews)
        for (const Finding& finding : review.findings) marked.insert(finding.location.source_line);
    std::string html = element("h2", "Source") + element("h3", contents.source_name) +
                       html_source(without_folder(results.source.text, results), marked);
    if (!results.experiment.empty())
        html += element("h3", contents.experiment_name) + element("pre", results.experiment);
    return html;
}

}  // namespace

std::string html_report(const Results& results, const std::vector<Review>& reviews) {
    const ReportContents contents = report_contents(results);
    std::string body = element("p", "Spillway report", "aside") + element("h1", contents.title) +
                       element("p", contents.verdict, "verdict") + list("ul", "remarks", contents.remarks);
    for (const ChartData& chart : report_charts(results)) body += figure(chart);
    body += element("h2", "Points") + table(contents.points) + list("ol", "aside", contents.notes);
    body += sections(contents.spill_maps);
    if (!contents.profile.empty())
        body += element("h2", "Where the time goes") + sections(contents.profile) + stall_legend();
    body += findings(results, reviews) + environment(contents.environment) + sources(results, contents, reviews);
    return page(contents.title, body);
}

std::string html_report(const Optimization& optimization) {
    std::string body = element("p", "Spillway report", "aside") + list("ul", "remarks", optimization.remarks);
    for (const KernelOptimization& kernel : optimization.kernels) {
        body += element("h1", kernel.name) + element("p", headline_of(kernel), "verdict") +
                element("p", join(sentences_on(kernel), " "));
        if (kernel.results) body += figure(candidates_chart(*kernel.results));
        body +=
            table(edits_table(kernel)) + list("ul", "remarks", assumptions_of(kernel)) + table(rejected_table(kernel));
    }
    if (!optimization.patch.empty()) body += element("h2", "Patch") + element("pre", optimization.patch);
    return page("Optimized on the " + optimization.gpu, body);
}

}  // namespace spillway::gui
