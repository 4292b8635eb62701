#include "gui/editor/line_marks.hpp"

#include <algorithm>
#include <cctype>
#include <ranges>
#include <span>

#include "engine/base/text.hpp"
#include "engine/listing/local_memory.hpp"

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
    if (const auto lanes = line.active_lanes()) facts.push_back(fmt("{:.1f} of 32 lanes are active.", *lanes));
    if (const auto degree = line.shared.ratio())
        facts.push_back(fmt("Shared memory: conflict degree {:.1f}.", *degree));
    if (const auto ratio = line.global.ratio())
        facts.push_back(fmt("Global memory: {:.1f} times the fewest sectors.", *ratio));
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

}  // namespace

GutterColumn marks_of(const Counts& counts, LineFigure figure) {
    double most = 1;
    for (const LineCounts& line : counts.lines) most = std::max(most, value_of(line, figure).value_or(0));
    GutterColumn column;
    for (const LineCounts& line : counts.lines) {
        GutterCell& cell = column[line.line] = {.about = details_of(line)};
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

LineMarks marks_of(const Inspection& inspection) {
    LineMarks marks;
    for (const auto& listing : {inspection.ptx, inspection.sass})
        for (const ListingLine& line : listing ? std::span(*listing) : std::span<const ListingLine>())
            marks.with_code.insert(line.source_lines.begin(), line.source_lines.end());
    if (!inspection.sass) return marks;

    for (const auto& [line, cause, loads, stores] : local_uses(*inspection.sass)) {
        GutterCell& cell = marks.local[line];
        const auto letter = static_cast<char>(std::toupper(cause_names[cause].front()));
        if (cell.text.empty()) cell.text = letter;
        cell.about += fmt("{}{}: local memory for {}; {} and {} in the code.", cell.about.empty() ? "" : "\n", letter,
                          describe(cause), count_of(loads, "load", "loads"), count_of(stores, "store", "stores"));
    }
    if (!inspection.pressure) return marks;

    const auto peaks = peaks_by_line(*inspection.sass, *inspection.pressure);
    const int most = peaks.empty() ? 0 : std::ranges::max(std::views::values(peaks));
    for (const auto& [line, live] : peaks)
        marks.registers[line] = {std::to_string(live),
                                 fmt("At most {} live in this line's code{}.",
                                     count_of(live, "register is", "registers are"), live == most ? ": the peak" : ""),
                                 static_cast<double>(live) / std::max(most, 1), live == most};
    return marks;
}

}  // namespace spillway::gui
