#include "engine/report/profile_tables.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"
#include "engine/report/cells.hpp"
#include "engine/results/json.hpp"
#include "engine/results/measures.hpp"
#include "engine/results/time_columns.hpp"

namespace spillway {
namespace {

std::string with_nsight_name(Stall stall) {
    return fmt("{} ({})", describe(stall), nsight_name(stall));
}

Columns<LineCounts> count_columns() {
    const auto one_decimal = [](std::optional<double> value) {
        return Cell{value ? fmt("{:.1f}", *value) : "", value};
    };
    const auto sectors = [](std::uint64_t Traffic::* part) {
        return [part](const LineCounts& line) { return line.global.requests > 0 ? Json(line.global.*part) : Json(); };
    };
    return {
        {"executions", &LineCounts::executions,
         Column{"executions", "Of the line's most executed instruction, by threads"}},
        {"warp_instructions", &LineCounts::warp_instructions,
         Column{"warp instructions", "PTX instructions executed, by warps", "", "Instructions"}},
        {"active_lanes", [](const LineCounts& line) { return or_null(line.active_lanes()); },
         Column{"active threads", "Average active threads per warp", "", "Threads"},
         [=](const LineCounts& line) { return one_decimal(line.active_lanes()); }},
        {"flops", &LineCounts::flops},
        {"conflict_degree", [](const LineCounts& line) { return or_null(line.shared.ratio()); },
         Column{"bank conflicts", "Shared memory wavefronts divided by the ideal number", "", "Conflicts"},
         [=](const LineCounts& line) { return one_decimal(line.shared.ratio()); }},
        {"sectors", sectors(&Traffic::cost), Column{"sectors", "32-byte sectors of global memory that warps accessed"}},
        {"fewest_sectors", sectors(&Traffic::least), Column{"ideal", "The sectors that would hold the same data"}}};
}

/// The bars are shares of the largest figures among `lines`.
Columns<LineProfile> line_columns(const std::vector<LineProfile>& lines) {
    double most_time = 1e-9;
    double most_cycles = 1;
    for (const LineProfile& line : lines) {
        most_time = std::max(most_time, line.time.value_or(TimeShare{}).total());
        most_cycles = std::max(most_cycles, line.issue_cycles.value_or(0));
    }
    Columns<LineProfile> columns;
    add_columns(columns, time_columns(most_time), [](const LineProfile& line) { return address_or_null(line.time); });
    columns.push_back(
        {"computed_issue_cycles",
         [](const LineProfile& line) { return line.issue_cycles ? Json(std::llround(*line.issue_cycles)) : Json(); },
         Column{"issue cycles (computed)",
                "Executions times the stall cycles of the control bits. It is not time: no wait for memory or at a "
                "barrier is in it"},
         [most_cycles](const LineProfile& line) {
             const auto cycles = line.time ? std::nullopt : line.issue_cycles;
             return cycles ? Cell{format_number(std::round(*cycles)), cycles, *cycles / most_cycles} : Cell{};
         }});
    add_columns(columns, count_columns(), [](const LineProfile& line) { return address_or_null(line.counts); });
    return columns;
}

/// With as many decimals as the whole time has, since no part is known more exactly.
Columns<TimePair> pair_columns(const NamedProfile& a, const NamedProfile& b) {
    const double longer = std::max(a.profile.time_ms, b.profile.time_ms);
    const int decimals = std::clamp(3 - static_cast<int>(std::floor(std::log10(longer))), 0, 6);
    const auto side = [=](std::string key, const std::string& name, double TimePair::* ms) {
        return ColumnOf<TimePair>{
            std::move(key), ms, Column{name, "Its share of the samples, times the launch's time", "ms", name + ", ms"},
            [=](const TimePair& part) { return Cell{fmt("{:.{}f}", part.*ms, decimals), part.*ms}; }};
    };
    return {side("a_ms", a.name, &TimePair::a_ms),
            side("b_ms", b.name, &TimePair::b_ms),
            {"change_ms", &TimePair::change_ms,
             Column{"change", fmt("From {} to {}", a.name, b.name), "ms", "Change, ms"}, [=](const TimePair& part) {
                 return Cell{fmt("{:+.{}f}", part.change_ms(), decimals), part.change_ms(),
                             std::abs(part.change_ms()) / longer};
             }}};
}

Columns<LineDifference> line_difference_columns(const NamedProfile& a, const NamedProfile& b) {
    Columns<LineDifference> columns{line_column<LineDifference>({"line"})};
    add_columns(columns, pair_columns(a, b), [](const LineDifference& line) { return &line.time; });
    columns.push_back({.heading = Column{"mostly", "The stall reason that changes most"},
                       .cell_of = [](const LineDifference& line) { return Cell{describe(line.stall)}; }});
    return columns;
}

using StallDifference = std::pair<Stall, TimePair>;

Columns<StallDifference> stall_difference_columns(const NamedProfile& a, const NamedProfile& b) {
    Columns<StallDifference> columns;
    add_columns(columns, pair_columns(a, b), [](const StallDifference& stall) { return &stall.second; });
    columns.push_back({.heading = Column{"warps are"},
                       .cell_of = [](const StallDifference& stall) { return Cell{describe(stall.first)}; }});
    columns.push_back(
        {"stall", [](const StallDifference& stall) { return stall_names[stall.first]; }, Column{"CUPTI's name"}});
    return columns;
}

/// Adds each row's line of the source, as its last cell.
Table with_source(Table table, const Source& source) {
    SourceTexts texts(source);
    table.columns.push_back({"source"});
    for (TableRow& row : table.rows) row.cells.push_back({row.about = texts.line_at(*row.location)});
    return table;
}

Table without_small_changes(Table table, std::size_t change_column) {
    std::erase_if(table.rows, [&](const TableRow& row) { return row.cells[change_column].bar < 0.002; });
    return table;
}

ReportSection spill_prices(const Results& results) {
    ReportSection section{"The price of spills"};
    for (const Point& point : results.points)
        if (point.profile && point.resources && point.resources->spills())
            section.sentences.push_back(
                fmt("{}: {}", label_of(point.configuration), describe_spill_time(*point.profile)));
    return section;
}

}  // namespace

Table lines_table(const KernelProfile& profile, const Source& source) {
    const auto lines = lines_of(profile);
    Table table = with_source(table_of(line_columns(lines), lines), source);
    table.columns.insert(table.columns.begin(), {"line"});
    for (const auto& [index, row] : std::views::enumerate(table.rows)) {
        row.cells.insert(row.cells.begin(), {to_string(*row.location), index});
        if (const auto& time = lines[index].time) row.about += "\n" + describe(*time);
    }
    return table;
}

Json lines_json(const KernelProfile& profile) {
    const auto lines = lines_of(profile);
    const auto figures_of = [columns = line_columns(lines)](const LineProfile& line) {
        Json object;
        add_values(object, columns, &line);
        return object;
    };
    return by_source_line(lines, figures_of, [](LineProfile& sum, const LineProfile& more) {
        sum += more;
        return true;
    });
}

Table stalls_table(const TimeProfile& profile) {
    Table table{{{"time", "Its share of the samples of all warps"}, {"warps are"}, {"in Nsight Compute"}}};
    const auto ranked = profile.whole.ranked();
    for (const auto& [stall, share] : ranked) {
        if (share < 0.005) break;
        Cell cell = share_cell(share);
        cell.bar_parts = bar_parts_of({{{stall, share}}}, 1 / ranked.front().second);
        table.rows.push_back({{cell, {describe(stall)}, {nsight_name(stall)}}});
    }
    return table;
}

std::string describe(const TimeShare& share) {
    std::vector<std::string> lines{share.stalls.empty() ? "No samples."
                                                        : fmt("{} of the time:", format_share(share.total()))};
    for (const auto& [stall, part] : share.ranked())
        if (part >= share.total() / 20) lines.push_back(fmt("{} {}", format_share(part), with_nsight_name(stall)));
    if (share.caused > 0) lines.push_back(fmt("Waits for it take {} of the time.", format_share(share.caused)));
    if (share.spills > 0) lines.push_back(fmt("Its spills take {} of the time.", format_share(share.spills)));
    return join(lines, "\n");
}

std::string describe(const TimeProfile& profile, bool spills) {
    if (profile.whole.stalls.empty()) return {};
    const auto [stall, share] = profile.whole.ranked().front();
    const double unknown = profile.without_line();
    const auto top = top_lines(profile, 1, &TimeShare::charged);
    return fmt("A launch takes {} ms. Warps spend {} of it {}.{}{}", format_number(profile.time_ms),
               format_share(share), describe(stall),
               top.empty() ? ""
                           : fmt(" With the waits that it causes, {} takes {}.", describe(top.front().first),
                                 format_share(top.front().second)),
               spills ? " " + describe_spill_time(profile) : "") +
           (unknown < 0.01 ? ""
                           : fmt(" {} is in code with no known line, such as printf or a function of relocatable code.",
                                 format_share(unknown)));
}

std::string describe_time(const KernelProfile& profile, bool spills) {
    if (profile.time) return describe(*profile.time, spills);
    return fmt("{}There is no time by line. {}{}",
               profile.time_ms ? fmt("A launch takes {} ms. ", format_number(*profile.time_ms)) : "",
               profile.time.error().message,
               profile.issue_cycles ? " Issue cycles are shown instead. They are computed from the counts and the "
                                      "control bits, and are not time."
                                    : "");
}

std::string why_faster(const NamedProfile& a, const NamedProfile& b) {
    const auto& [fast, slow] = a.profile.time_ms <= b.profile.time_ms ? std::tie(a, b) : std::tie(b, a);
    const TimeDifference difference = time_difference(fast.profile, slow.profile);
    const double saved_ms = difference.time.change_ms();
    const std::string times = fmt("'{}' takes {} ms against {} ms for '{}'", slow.name,
                                  format_number(difference.time.b_ms), format_number(difference.time.a_ms), fast.name);
    if (are_close(difference.time.a_ms, difference.time.b_ms) || difference.stalls.empty())
        return times + ", which is too close to explain.";
    const auto& [stall, of_stall] = difference.stalls.front();
    std::string text = fmt("{}: its warps spend {:.3g} ms longer {}", times, of_stall.change_ms(), describe(stall));
    if (!difference.lines.empty())
        text += fmt(", {} loses the most ({:.3g} ms)", describe(difference.lines.front().location),
                    difference.lines.front().time.change_ms());
    if (difference.spills.change_ms() >= saved_ms / 10)
        text += fmt(", and spills cost {:.3g} ms more", difference.spills.change_ms());
    return text + ".";
}

std::vector<ReportSection> difference_sections(const NamedProfile& a, const NamedProfile& b, const Source& source) {
    const TimeDifference difference = time_difference(a.profile, b.profile);
    return {{fmt("From {} to {}, by line", a.name, b.name),
             without_small_changes(with_source(table_of(line_difference_columns(a, b), difference.lines), source), 3),
             {why_faster(a, b)}},
            {"The same by stall reason",
             without_small_changes(table_of(stall_difference_columns(a, b), difference.stalls), 2)}};
}

Json difference_json(const NamedProfile& a, const NamedProfile& b) {
    const TimeDifference difference = time_difference(a.profile, b.profile);
    return {{"summary", why_faster(a, b)},
            {"lines", json_of(line_difference_columns(a, b), difference.lines)},
            {"stalls", json_of(stall_difference_columns(a, b), difference.stalls)}};
}

std::vector<ReportSection> profile_sections(const Results& results) {
    const auto index = best_point(results);
    if (!index || !results.points[*index].profile) return {};
    const Point& best = results.points[*index];
    const Point* rival = results.default_point && results.default_point->profile ? &*results.default_point : &best;
    if (are_close(rival->profile->time_ms, best.profile->time_ms))
        for (const Point& point : results.points)
            if (point.profile && is_contender(point) && point.profile->time_ms > rival->profile->time_ms)
                rival = &point;

    std::vector<ReportSection> sections;
    const std::string name = label_of(best.configuration);
    if (rival->configuration != best.configuration)
        sections = difference_sections({label_of(rival->configuration), *rival->profile}, {name, *best.profile},
                                       results.source);
    sections.push_back({fmt("Time by line, with {}", name),
                        without_empty_columns(lines_table({cancelled(), *best.profile}, results.source)),
                        {describe(*best.profile, false)}});
    sections.push_back({fmt("Stall reasons, with {}", name), stalls_table(*best.profile)});
    if (ReportSection prices = spill_prices(results); !prices.sentences.empty()) sections.push_back(std::move(prices));
    return sections;
}

std::string describe_stake(const Finding& finding) {
    if (!finding.time_share || finding.kind == FindingKind::harmless_spills) return {};
    return fmt("up to {} of the time", format_share(std::max(*finding.time_share, 0.001)));
}

}  // namespace spillway
