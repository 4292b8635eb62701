#include "engine/listing/pressure.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <queue>

#include "engine/base/text.hpp"
#include "engine/listing/flow.hpp"
#include "engine/listing/instruction.hpp"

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

/// Whether it only copies a register or sets one to a constant. Such instructions carry any line.
bool is_move(const ListingLine& line, const RegisterUse& use) {
    const auto mnemonic = mnemonic_of(line.text);
    return mnemonic == "MOV" || opcode_of(line.text).starts_with("IMAD.MOV") || line.text.ends_with(" SRZ") ||
           (mnemonic.starts_with("HFMA2") && use.read.none());
}

/// Visits the rows that `edges` lead to from `start`, nearest first, with those of the registers that are still live
/// there. `visit` gives the registers to follow further.
void follow(const Listing& sass, const Pressure& pressure, const Edges& edges, std::size_t start, RegisterSet registers,
            const std::function<RegisterSet(std::size_t, const RegisterSet&)>& visit) {
    std::vector<RegisterSet> followed(sass.size());
    for (std::queue<std::pair<std::size_t, RegisterSet>> open({{start, registers}}); !open.empty(); open.pop()) {
        auto [row, left] = open.front();
        left &= ~followed[row];
        followed[row] |= left;
        if (sass[row].kind == LineKind::instruction) left = visit(row, left & pressure[row].live);
        if (left.none()) continue;
        for (const std::size_t next : edges[row]) open.emplace(next, left);
    }
}

/// The row that each register is charged to.
class Charges {
public:
    Charges(const Listing& sass, const Pressure& pressure)
        : sass_(sass), pressure_(pressure), depths_(loop_depths(sass)) {}

    /// Work beats a move, a row with a line one with none, and then the inner loop the outer. The first wins a tie.
    void offer(std::size_t row, const RegisterSet& registers) {
        if (registers.none()) return;
        const bool works = !is_move(sass_[row], pressure_[row]) && sass_[row].origin;
        const int rank = works ? 3 + depths_[row] : sass_[row].origin ? 2 : 1;
        if (works) worked |= registers;
        for (std::size_t number = 0; number < registers.size(); ++number)
            if (registers[number] && rank > ranks_[number])
                std::tie(ranks_[number], rows_[number]) = std::pair(rank, row);
    }

    [[nodiscard]] std::map<std::size_t, std::size_t> rows() const {
        std::map<std::size_t, std::size_t> by_register;
        for (std::size_t number = 0; number < ranks_.size(); ++number)
            if (ranks_[number] > 0) by_register[number] = rows_[number];
        return by_register;
    }

    RegisterSet worked;

private:
    const Listing& sass_;
    const Pressure& pressure_;
    std::vector<int> depths_;
    std::array<int, RegisterSet().size()> ranks_{};
    std::array<std::size_t, RegisterSet().size()> rows_{};
};

/// nvdisasm has a call overwrite every register in its table, which is as wide as the widest kernel of the file needs.
void limit_calls(Pressure& pressure, const Listing& sass) {
    RegisterSet used;
    for (std::size_t row = 0; row < sass.size(); ++row)
        if (mnemonic_of(sass[row].text) != "CALL") used |= pressure[row].live;
    for (std::size_t shift = 1; shift < used.size(); shift *= 2) used |= used >> shift;  // all below the highest
    for (RegisterUse& use : pressure) use = {use.live & used, use.read & used, use.written & used};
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
    limit_calls(pressure, sass);
    return pressure;
}

std::optional<std::size_t> peak_row(const Pressure& pressure) {
    const auto peak = std::ranges::max_element(pressure, {}, &RegisterUse::count);
    if (peak == pressure.end() || peak->count() == 0) return std::nullopt;
    return peak - pressure.begin();
}

std::map<Location, int> peaks_by_line(const Listing& sass, const Pressure& pressure) {
    std::map<Location, int> peaks;
    for (std::size_t row = 0; row < std::min(sass.size(), pressure.size()); ++row)
        for (const Location& line : sass[row].locations()) peaks[line] = std::max(peaks[line], pressure[row].count());
    return peaks;
}

std::map<std::size_t, std::size_t> charged_rows(const Listing& sass, const Pressure& pressure, std::size_t row,
                                                RegisterSet wanted) {
    wanted &= pressure.at(row).live;
    wanted.reset(stack_pointer);
    Charges charges(sass, pressure);
    follow(sass, pressure, predecessors(sass), row, wanted, [&](std::size_t at, const RegisterSet& registers) {
        charges.offer(at, registers & pressure[at].written);
        return registers & ~pressure[at].written;
    });
    const RegisterSet unworked = wanted & ~charges.worked;
    follow(sass, pressure, successors(sass), row, unworked, [&](std::size_t at, const RegisterSet& registers) {
        if (!is_move(sass[at], pressure[at])) charges.offer(at, registers & pressure[at].read);
        return at == row ? registers : registers & ~pressure[at].written;
    });

    return charges.rows();
}

std::vector<LiveValues> live_values(const Listing& sass, const Pressure& pressure, std::size_t row) {
    const RegisterSet& live = pressure.at(row).live;
    const auto rows = charged_rows(sass, pressure, row, live);
    std::map<Location, RegisterSet> by_line;
    for (std::size_t number = 0; number < live.size(); ++number)
        if (live[number]) by_line[rows.contains(number) ? sass[rows.at(number)].location() : Location{}].set(number);
    std::vector<LiveValues> values;
    values.reserve(by_line.size());
    for (const auto& [line, registers] : by_line) values.push_back({line, registers});
    std::ranges::stable_sort(values, std::greater(), [](const LiveValues& each) {
        return each.location.is_known() ? each.registers.count() : 0;
    });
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
