#include "gui/report/contents.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/compile/option_text.hpp"
#include "engine/sweep/offer.hpp"
#include "engine/sweep/verdict.hpp"
#include "gui/charts/sweep_chart.hpp"
#include "gui/panels/tables.hpp"

namespace spillway::gui {
namespace {

TableData without_empty_columns(TableData table) {
    for (auto column = std::ssize(table.headings); column-- > 0;) {
        if (std::ranges::any_of(table.rows, [&](const TableRow& row) { return !row.cells[column].text.empty(); }))
            continue;
        table.headings.erase(table.headings.begin() + column);
        for (TableRow& row : table.rows) row.cells.erase(row.cells.begin() + column);
    }
    return table;
}

/// Notes are long and repeat, so the table has only their numbers.
void add_points(ReportContents& contents, const Results& results) {
    TableData table = points_table(results);
    table.headings.back() = {"Note"};
    for (Heading& heading : table.headings)  // paper has no tool tips
        if (heading.about.ends_with(", bytes")) heading.text += " B";
    for (TableRow& row : table.rows) {
        std::string& text = row.cells.back().text;
        if (text.empty()) continue;
        const std::string note = without_folder(text, results);
        const auto index = std::ranges::find(contents.notes, note) - contents.notes.begin();
        if (index == std::ssize(contents.notes)) contents.notes.push_back(note);
        text = fmt("({})", index + 1);
    }
    contents.points = without_empty_columns(std::move(table));
}

std::vector<TitledTable> spill_maps(const Results& results) {
    std::vector<TitledTable> tables;
    std::vector<Recipe> mapped;
    for (const Point& point : results.points) {
        if (!point.local_uses || std::ranges::contains(mapped, point.recipe.program())) continue;
        const SpillMap map = spill_map(results, mapped.emplace_back(point.recipe.program()));
        const std::string name = program_label(point.recipe);
        if (!map.rows.empty())
            tables.push_back({fmt("Local loads and stores in the code{}, by cap", name.empty() ? "" : " of " + name),
                              without_empty_columns(spills_table(map, results))});
    }
    return tables;
}

std::vector<std::string> remarks_of(const Results& results) {
    const std::string flags = plain_offer(results).value_or(Offer{}).flags;
    std::vector<std::string> remarks{
        results.cancelled ? "The sweep was interrupted: only the finished points have results." : "",
        occupancy_alone(results), basis_of(results), flags.empty() ? "" : "The flags of the fastest: " + flags,
        results.guesses.empty()
            ? ""
            : fmt("Guessed, as the experiment file does not say: {}.", join(results.guesses, "; "))};
    remarks.insert(remarks.end(), results.remarks.begin(), results.remarks.end());
    std::erase(remarks, "");
    for (std::string& remark : remarks) remark = without_folder(remark, results);
    return remarks;
}

std::vector<Fact> environment_of(const Results& results) {
    std::vector<Fact> facts{{"GPU", "none: nothing was launched"}};
    if (const auto& gpu = results.gpu)
        facts = {{"GPU", fmt("{}, sm_{}, {} multiprocessors, {} of memory, {} of L2", gpu->name, gpu->capability,
                             gpu->multiprocessors, format_bytes(gpu->memory_bytes), format_bytes(gpu->l2_bytes))},
                 {"Driver", "runs CUDA " + cuda_version_text(gpu->driver_cuda)}};
    facts.push_back({"Compiler", fmt("{} for {}", compiler_label(results.options.compiler, results.compiler_version),
                                     results.options.arch.name())});
    facts.push_back({"Options", options_text(results.options, results.options.compiler)});
    if (results.gpu) {
        const auto floor = results.timer_floor_ms;
        facts.push_back({"Timing", fmt("CUDA events, L2 {}, the median of each point's launches{}",
                                       cache_names[results.timing.cache],
                                       floor ? fmt("; an empty kernel reads {:.1f} \u00B5s", *floor * 1000) : "")});
    }
    if (const auto& roofs = results.ceilings)
        facts.push_back(
            {"Measured roofs", fmt("{} GFLOP/s single, {} double, {} GB/s", format_number(roofs->single_gflops),
                                   format_number(roofs->double_gflops), format_number(roofs->memory_gb_per_s))});
    facts.push_back({"Swept", replace_all(replace_all(results.created, "T", " "), "Z", " UTC")});
    std::erase_if(facts, [](const Fact& fact) { return fact.text.empty(); });
    return facts;
}

}  // namespace

ReportContents report_contents(const Results& results) {
    const std::string subject = subject_of(results);
    ReportContents contents{.title = results.gpu ? fmt("{} on {}", subject, results.gpu->name)
                                                 : fmt("{} for {}", subject, results.options.arch.name()),
                            .verdict = without_folder(summary_of(results), results),
                            .remarks = remarks_of(results),
                            .spill_maps = spill_maps(results),
                            .environment = environment_of(results),
                            .source_name = results.source.path.filename(),
                            .experiment_name = experiment_path(results.source.path).filename()};
    add_points(contents, results);
    return contents;
}

std::string without_folder(std::string_view text, const Results& results) {
    const fs::path folder = results.source.path.parent_path();
    return folder.has_relative_path() ? replace_all(text, folder.string() + "/", "") : std::string(text);
}

std::vector<ChartData> report_charts(const Results& results) {
    std::vector<ChartData> charts{chart_data(results)};
    const bool has_times =
        std::ranges::any_of(results.points, [](const Point& each) { return each.times.has_value(); });
    const bool has_caps = std::ranges::any_of(
        results.points, [&](const Point& point) { return point.recipe.cap != results.points.front().recipe.cap; });
    if (has_times && has_caps) {
        Results counts = results;
        for (Point& point : counts.points) {
            point.times.reset();
            point.is_pending = false;
        }
        charts.push_back(chart_data(counts, {.x = Measure::cap}));
    }
    // What takes a heat map has too many series to tell apart under a roof.
    if (results.ceilings && !charts.front().heat_map)
        charts.push_back(chart_data(results, {.kind = ChartKind::roofline}));
    std::erase_if(charts, [](const ChartData& chart) { return chart.is_empty(); });
    for (ChartData& chart : charts) chart.note.clear();  // the verdict says it
    return charts;
}

bool is_numeric(const TableData& table, std::size_t column) {
    return std::ranges::any_of(table.rows, [&](const TableRow& row) { return row.cells[column].number.has_value(); });
}

}  // namespace spillway::gui
