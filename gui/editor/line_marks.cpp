#include "gui/editor/line_marks.hpp"

#include <algorithm>
#include <cctype>
#include <ranges>
#include <span>

#include "engine/base/text.hpp"
#include "engine/listing/local_memory.hpp"

namespace spillway::gui {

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
        marks.figures[line] = {std::to_string(live),
                               fmt("At most {} live in this line's code{}.",
                                   count_of(live, "register is", "registers are"), live == most ? ": the peak" : ""),
                               static_cast<double>(live) / std::max(most, 1), live == most};
    return marks;
}

}  // namespace spillway::gui
