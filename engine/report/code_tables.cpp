#include "engine/report/code_tables.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/report/cells.hpp"

namespace spillway {

Table pressure_table(const Disassembly& code, std::size_t peak, SourceTexts& texts) {
    std::map<Location, std::size_t> held;
    for (const auto& [line, registers] : live_values(code.sass, code.pressure, peak)) held[line] = registers.count();
    Table table{{{"line"}, {"most live"}, {"holds at the peak"}, {"source"}}};
    for (const auto& [line, most] : peaks_by_line(code.sass, code.pressure))
        table.rows.push_back({{line_cell(line),
                               number_cell(most),
                               held.contains(line) ? number_cell(held[line]) : Cell{},
                               {texts.line_at(line)}}});
    return table;
}

Table live_values_table(const std::vector<LiveValues>& values, const Source& source) {
    SourceTexts texts(source);
    Table table{{{"Line", "The line that works on the value"},
                 {"Live", "How many registers hold this line's values"},
                 {"Source"},
                 {"Registers"}}};
    std::size_t total = 0;
    for (const LiveValues& each : values) total += each.registers.count();
    for (const auto& [line, registers] : values) {
        const auto count = static_cast<double>(registers.count());
        table.rows.push_back({{line_cell(line),
                               {format_number(count), count, count / static_cast<double>(total)},
                               {line.is_known() ? texts.line_at(line) : "(the stack pointer, and values with no line)"},
                               {to_string(registers)}},
                              to_string(registers)});
    }
    return table;
}

Table register_table(const Inspection& inspection, int number, const std::vector<std::size_t>& rows) {
    Table table{{{"Line"}, {"Address"}, {fmt("R{} is", number)}, {"Instruction"}}};
    for (const std::size_t row : rows) {
        const ListingLine& line = inspection.sass->at(row);
        const RegisterUse& use = inspection.pressure->at(row);
        table.rows.push_back({{line_cell(line.location()),
                               {fmt("{:04x}", line.address.value_or(0)), row},
                               {!use.written[number] ? "read"
                                : use.read[number]   ? "read, written"
                                                     : "written"},
                               {line.text}}});
    }
    return table;
}

}  // namespace spillway
