#include "engine/listing/pressure.hpp"

#include <algorithm>
#include <queue>

#include "engine/base/text.hpp"
#include "engine/listing/flow.hpp"

namespace spillway {
namespace {

constexpr std::size_t stack_pointer = 1;

/// The table's first cell has a count, then from `first` on a character for each register.
RegisterUse read_cell(std::string_view cell, std::size_t first) {
    RegisterUse use;
    for (std::size_t i = 0; first + i < cell.size() && i < use.live.size(); ++i) {
        const char mark = cell[first + i];
        use.live[i] = mark != ' ';
        use.read[i] = mark == 'v' || mark == 'x';
        use.written[i] = mark == '^' || mark == 'x';
    }
    return use;
}

}  // namespace

Pressure parse_pressure(std::string_view output, const Listing& sass) {
    Pressure pressure(sass.size());
    std::size_t row = 0;
    std::optional<std::size_t> first;
    bool has_general = false;
    for (const auto line : split(output, '\n')) {
        const auto cell = before(after(line, "// |"), "|");
        if (trim(cell).ends_with("PR") || trim(cell).ends_with("PRED")) has_general = trim(cell) == "GPR";
        if (trim(cell).starts_with("# ")) first = cell.find('#') + 2;
        if (!trim(line).starts_with("/*")) continue;
        const auto address = to_integer<unsigned>(before(after(line, "/*"), "*/"), 16);
        // Addresses start again in each section, so both listings are walked in step.
        while (row < sass.size() && !sass[row].address) ++row;
        if (row == sass.size() || sass[row].address != address) continue;
        if (first && has_general) pressure[row] = read_cell(cell, *first);
        ++row;
    }
    return pressure;
}

std::optional<std::size_t> peak_row(const Pressure& pressure) {
    const auto peak = std::ranges::max_element(pressure, {}, &RegisterUse::count);
    if (peak == pressure.end() || peak->count() == 0) return std::nullopt;
    return peak - pressure.begin();
}

std::map<int, int> peaks_by_line(const Listing& sass, const Pressure& pressure) {
    std::map<int, int> peaks;
    for (std::size_t row = 0; row < std::min(sass.size(), pressure.size()); ++row)
        for (const int line : sass[row].source_lines) peaks[line] = std::max(peaks[line], pressure[row].count());
    return peaks;
}

std::vector<LiveValues> live_values(const Listing& sass, const Pressure& pressure, std::size_t row) {
    const Edges incoming = predecessors(sass);
    std::map<int, RegisterSet> by_line;
    RegisterSet wanted = pressure.at(row).live;
    if (wanted[stack_pointer]) by_line[0].set(stack_pointer);
    wanted.reset(stack_pointer);

    // Walks back from the row, nearest first, following each register for as long as it is live.
    std::vector<RegisterSet> followed(sass.size());
    std::queue<std::pair<std::size_t, RegisterSet>> open({{row, wanted}});
    for (; !open.empty() && wanted.any(); open.pop()) {
        auto [at, registers] = open.front();
        registers &= wanted & ~followed[at];
        if (sass[at].kind == LineKind::instruction) registers &= pressure[at].live;
        followed[at] |= registers;
        if (const RegisterSet made = registers & pressure[at].written; made.any()) {
            by_line[sass[at].source_lines.empty() ? 0 : sass[at].source_lines.front()] |= made;
            wanted &= ~made;
        }
        if ((registers & wanted).none()) continue;
        for (const std::size_t earlier : incoming[at]) open.emplace(earlier, registers);
    }
    if (wanted.any()) by_line[0] |= wanted;

    std::vector<LiveValues> values;
    values.reserve(by_line.size());
    for (const auto& [line, registers] : by_line) values.push_back({line, registers});
    std::ranges::stable_sort(values, std::greater(),
                             [](const LiveValues& each) { return each.line == 0 ? 0 : each.registers.count(); });
    return values;
}

std::string to_string(const RegisterSet& registers) {
    std::vector<std::string> runs;
    for (std::size_t first = 0; first < registers.size(); ++first) {
        if (!registers[first]) continue;
        std::size_t last = first;
        while (last + 1 < registers.size() && registers[last + 1]) ++last;
        runs.push_back(last == first ? fmt("R{}", first) : fmt("R{}-R{}", first, last));
        first = last;
    }
    return join(runs, ", ");
}

std::optional<int> register_at(std::string_view instruction, std::size_t position) {
    if (position >= instruction.size() || !is_identifier_char(instruction[position])) return std::nullopt;
    std::size_t start = position;
    std::size_t end = position;
    while (start > 0 && is_identifier_char(instruction[start - 1])) --start;
    while (end < instruction.size() && is_identifier_char(instruction[end])) ++end;
    const auto number = to_integer(instruction.substr(start + 1, end - start - 1));
    return instruction[start] == 'R' && std::cmp_less(number.value_or(0), RegisterSet().size()) ? number : std::nullopt;
}

}  // namespace spillway
