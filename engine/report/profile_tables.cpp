#include "engine/report/profile_tables.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"
#include "engine/report/cells.hpp"
#include "engine/results/measures.hpp"

namespace spillway {
namespace {

Cell share_cell(double share) {
    return {share > 0 ? replace_all(format_share(share), "under ", "<") : "", share};
}

std::string with_nsight_name(Stall stall) {
    return fmt("{} ({})", describe(stall), nsight_name(stall));
}

std::vector<Cell> time_cells(const std::optional<TimeShare>& time, double largest) {
    if (!time || *time == TimeShare{}) return {{}, {}, {}, {}};
    Cell share = share_cell(time->total());
    share.bar_parts = bar_parts_of(*time, 1 / largest);
    Cell spills = share_cell(time->spills);
    spills.is_alarming = time->spills >= harmless_spill_share;
    return {
        share, share_cell(time->caused), spills, {time->stalls.empty() ? "" : describe(time->ranked().front().first)}};
}

std::vector<Cell> count_cells(const std::optional<LineCounts>& line) {
    if (!line) return std::vector<Cell>(6);
    const auto number = [](std::uint64_t count) { return number_cell(static_cast<double>(count)); };
    const auto decimal = [](std::optional<double> value) { return Cell{value ? fmt("{:.1f}", *value) : "", value}; };
    const bool is_global = line->global.requests > 0;
    return {number(line->executions),
            number(line->warp_instructions),
            decimal(line->active_lanes()),
            decimal(line->shared.ratio()),
            is_global ? number(line->global.cost) : Cell{},
            is_global ? number(line->global.least) : Cell{}};
}

std::vector<Column> pair_columns(const NamedProfile& a, const NamedProfile& b) {
    return {keyed("a_ms", {a.name, "Its share of the samples, times the launch's time", "ms", a.name + ", ms"}),
            keyed("b_ms", {b.name, "Its share of the samples, times the launch's time", "ms", b.name + ", ms"}),
            keyed("change_ms", {"change", fmt("From {} to {}", a.name, b.name), "ms", "Change, ms"})};
}

/// With as many decimals as the whole time has, since no part is known more exactly.
std::vector<Cell> pair_cells(const TimePair& part, const TimePair& whole) {
    const double longer = std::max(whole.a_ms, whole.b_ms);
    const int decimals = std::clamp(3 - static_cast<int>(std::floor(std::log10(longer))), 0, 6);
    return {{fmt("{:.{}f}", part.a_ms, decimals), part.a_ms},
            {fmt("{:.{}f}", part.b_ms, decimals), part.b_ms},
            {fmt("{:+.{}f}", part.change_ms(), decimals), part.change_ms(), std::abs(part.change_ms()) / longer}};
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

std::vector<double> bar_parts_of(const TimeShare& share, double scale) {
    std::vector<double> parts(stall_group_names.entries.size());
    for (const auto& [group, part] : share.by_group()) parts[std::to_underlying(group)] = part * scale;
    return parts;
}

Table lines_table(const KernelProfile& profile, const Source& source) {
    Table table{
        {{"line"},
         {"time", "Its share of the samples of all warps"},
         {"causes", "The time for which warps wait, here or elsewhere, for its loads and other slow instructions"},
         {"spills", "The time that its spill loads and stores take, with the waits for them"},
         {"mostly", "The commonest stall reason"},
         {"issue cycles (computed)",
          "Executions times the stall cycles of the control bits. It is not time: no wait for memory or at a barrier "
          "is in it"},
         {"executions", "Of the line's most executed instruction, by threads"},
         {"warp instructions", "PTX instructions executed, by warps", "", "Instructions"},
         {"active threads", "Average active threads per warp", "", "Threads"},
         {"bank conflicts", "Shared memory wavefronts divided by the ideal number", "", "Conflicts"},
         {"sectors", "32-byte sectors of global memory that warps accessed"},
         {"ideal", "The sectors that would hold the same data"},
         {"source"}}};
    SourceTexts texts(source);
    const auto lines = lines_of(profile);
    double most_time = 1e-9;
    double most_cycles = 1;
    for (const LineProfile& line : lines) {
        most_time = std::max(most_time, line.time.value_or(TimeShare{}).total());
        most_cycles = std::max(most_cycles, line.issue_cycles.value_or(0));
    }
    for (const LineProfile& line : lines) {
        TableRow& row = table.rows.emplace_back(TableRow{.cells = {{to_string(line.location), table.rows.size()}},
                                                         .about = texts.line_at(line.location),
                                                         .location = line.location});
        std::ranges::copy(time_cells(line.time, most_time), std::back_inserter(row.cells));
        const auto cycles = line.time ? std::nullopt : line.issue_cycles;
        row.cells.push_back(cycles ? Cell{format_number(std::round(*cycles)), cycles, *cycles / most_cycles} : Cell{});
        std::ranges::copy(count_cells(line.counts), std::back_inserter(row.cells));
        row.cells.push_back({row.about});
        if (line.time) row.about += "\n" + describe(*line.time);
    }
    return table;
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

Table line_differences_table(const NamedProfile& a, const NamedProfile& b, const Source& source) {
    Table table{pair_columns(a, b)};
    table.columns.insert(table.columns.begin(), {"line"});
    table.columns.insert(table.columns.end(), {{"mostly", "The stall reason that changes most"}, {"source"}});
    SourceTexts texts(source);
    const TimeDifference difference = time_difference(a.profile, b.profile);
    for (const auto& [location, time, stall] : difference.lines) {
        TableRow& row = table.rows.emplace_back(TableRow{
            .cells = pair_cells(time, difference.time), .about = texts.line_at(location), .location = location});
        row.cells.insert(row.cells.begin(), line_cell(location));
        row.cells.insert(row.cells.end(), {{describe(stall)}, {row.about}});
    }
    return table;
}

Table stall_differences_table(const NamedProfile& a, const NamedProfile& b) {
    Table table{pair_columns(a, b)};
    table.columns.insert(table.columns.end(), {{"warps are"}, keyed("stall", {"CUPTI's name"})});
    const TimeDifference difference = time_difference(a.profile, b.profile);
    for (const auto& [stall, time] : difference.stalls) {
        std::vector<Cell>& cells = table.rows.emplace_back(pair_cells(time, difference.time)).cells;
        cells.insert(cells.end(), {{describe(stall)}, {stall_names[stall]}});
    }
    return table;
}

std::vector<ReportSection> difference_sections(const NamedProfile& a, const NamedProfile& b, const Source& source) {
    return {{fmt("From {} to {}, by line", a.name, b.name),
             without_small_changes(line_differences_table(a, b, source), 3),
             {why_faster(a, b)}},
            {"The same by stall reason", without_small_changes(stall_differences_table(a, b), 2)}};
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
