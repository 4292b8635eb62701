#include "gui/editor/line_marks.hpp"

#include <algorithm>
#include <cctype>
#include <ranges>
#include <span>

#include "engine/base/text.hpp"
#include "engine/listing/local_memory.hpp"
#include "engine/report/profile_tables.hpp"

namespace spillway::gui {

namespace {

/// In four characters at most: "12M".
std::string briefly(double count) {
    std::size_t power = 0;
    for (; count >= 999.5 && power < 5; ++power) count /= 1000;
    return fmt("{:.{}f}{}", count, count < 9.95 && power > 0 ? 1 : 0,
               std::array{"", "k", "M", "G", "T", "P"}.at(power));
}

std::string details_of(const LineCounts& line) {
    std::vector<std::string> facts{fmt("Executed {} times by threads; {} instructions by warps.",
                                       format_number(static_cast<double>(line.executions)),
                                       format_number(static_cast<double>(line.warp_instructions)))};
    if (const auto lanes = line.active_lanes())
        facts.push_back(fmt("{:.1f} of a warp's 32 threads are active.", *lanes));
    if (const auto degree = line.shared.ratio())
        facts.push_back(fmt("Shared memory: {:.1f}-way bank conflicts.", *degree));
    if (const auto ratio = line.global.ratio())
        facts.push_back(fmt("Global memory: {:.1f} times the ideal number of sectors.", *ratio));
    return join(facts, "\n");
}

std::optional<double> value_of(const LineCounts& line, LineFigure figure) {
    switch (figure) {
        case LineFigure::instructions: return line.warp_instructions;
        case LineFigure::executions: return line.executions;
        case LineFigure::lanes: return line.active_lanes();
        case LineFigure::conflicts: return line.shared.ratio();
        default: return line.global.ratio();
    }
}

GutterColumn time_marks(const TimeProfile& profile, const std::string& file) {
    std::map<int, TimeShare> lines;
    for (const auto& [location, share] : profile.lines) lines[location.line_in(file)] += share;
    lines.erase(0);
    double most = 1e-9;
    for (const TimeShare& share : std::views::values(lines)) most = std::max(most, share.total());
    GutterColumn column;
    for (const auto& [number, share] : lines)
        column[number] = {.text = share.total() < 0.001 ? "" : format_share(share.total()),
                          .about = describe(share),
                          .bar_parts = bar_parts_of(share, 1 / most)};
    return column;
}

GutterColumn issue_cycle_marks(const IssueCycles& cycles, const std::string& file) {
    std::map<int, double> lines;
    for (const auto& [location, own] : cycles.lines) lines[location.line_in(file)] += own;
    lines.erase(0);
    GutterColumn column;
    for (const auto& [number, own] : lines)
        column[number] = {
            briefly(own),
            fmt("{} issue cycles, computed from counts and control bits. This is not time.", format_number(own)),
            own / std::max(cycles.total, 1.0)};
    return column;
}

GutterColumn count_marks(const Counts& counts, LineFigure figure, const std::string& file) {
    std::map<int, LineCounts> lines;
    for (const LineCounts& line : counts.lines) lines[line.location.line_in(file)] += line;
    double most = 1;
    lines.erase(0);
    for (const auto& [number, line] : lines) most = std::max(most, value_of(line, figure).value_or(0));
    GutterColumn column;
    for (const auto& [number, line] : lines) {
        GutterCell& cell = column[number] = {.about = details_of(line)};
        const auto value = value_of(line, figure);
        if (!value) continue;
        const bool is_ratio = figure >= LineFigure::conflicts;
        cell.text = is_ratio ? fmt("{:.{}f}\u00D7", *value, *value < 9.95 ? 1 : 0) : briefly(*value);
        cell.heat = figure == LineFigure::lanes ? 1 - (*value / warp_size)
                    : is_ratio                  ? 1 - (1 / std::max(*value, 1.0))
                                                : *value / most;
        cell.is_alarming = cell.heat > 1.0 / 3;
    }
    return column;
}

}  // namespace

GutterColumn marks_of(const KernelProfile& profile, LineFigure figure, const std::string& file) {
    if (figure != LineFigure::time) return profile.counts ? count_marks(*profile.counts, figure, file) : GutterColumn();
    if (profile.time) return time_marks(*profile.time, file);
    return profile.issue_cycles ? issue_cycle_marks(*profile.issue_cycles, file) : GutterColumn();
}

LineMarks marks_of(const Inspection& inspection, const std::string& file) {
    LineMarks marks;
    for (const auto& listing : {inspection.ptx, inspection.sass})
        for (const ListingLine& line : listing ? std::span(*listing) : std::span<const ListingLine>())
            for (const Location& location : line.locations()) marks.with_code.insert(location.line_in(file));
    marks.with_code.erase(0);
    if (!inspection.sass) return marks;

    std::map<std::pair<int, LocalCause>, std::pair<int, int>> accesses;
    for (const LocalUse& use : local_uses(*inspection.sass)) {
        auto& [loads, stores] = accesses[{use.location.line_in(file), use.cause}];
        loads += use.loads;
        stores += use.stores;
    }
    for (const auto& [place, sums] : accesses) {
        const auto [line, cause] = place;
        const auto [loads, stores] = sums;
        if (line == 0) continue;
        GutterCell& cell = marks.local[line];
        const auto letter = static_cast<char>(std::toupper(cause_names[cause].front()));
        if (cell.text.empty()) cell.text = letter;
        cell.about += fmt("{}{}: local memory for {}; {} and {} in the code.", cell.about.empty() ? "" : "\n", letter,
                          describe(cause), count_of(loads, "load", "loads"), count_of(stores, "store", "stores"));
    }
    if (!inspection.pressure) return marks;

    std::map<int, int> peaks;
    int most = 0;
    for (const auto& [location, live] : peaks_by_line(*inspection.sass, *inspection.pressure)) {
        most = std::max(most, live);
        if (const int line = location.line_in(file); line > 0) peaks[line] = std::max(peaks[line], live);
    }
    for (const auto& [line, live] : peaks)
        marks.registers[line] = {std::to_string(live),
                                 fmt("At most {} live in this line's code{}.",
                                     count_of(live, "register is", "registers are"), live == most ? ": the peak" : ""),
                                 static_cast<double>(live) / std::max(most, 1), live == most};
    return marks;
}

}  // namespace spillway::gui
