#include "engine/report/code_tables.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/report/cells.hpp"

namespace spillway {

Table kernels_table(const Build& build, const std::vector<KernelEntry>& kernels, bool block_is_guessed) {
    Table table{{{"kernel"}, registers_column()}};
    std::ranges::copy(local_columns(), std::back_inserter(table.columns));
    table.columns.insert(
        table.columns.end(),
        {{"shared", "", "B"}, {"const", "", "B"}, {"barriers"}, {"block"}, occupancy_column(), {"limited by"}});
    for (Column& column : table.columns) column.placeholder = "";  // a callee's row is mostly empty
    const auto plain = [](std::optional<int> value) {
        return Cell{value ? std::to_string(*value) : "?", value.value_or(0)};
    };
    for (const auto& [kernel, launch] : kernels) {
        const Resources& used = kernel->resources;
        const auto linked = [&](int figure) { return Cell{used.marked(std::to_string(figure)), figure}; };
        Cell block =
            plain(launch.config.transform([](const LaunchConfig& config) { return threads_in(config.block); }));
        if (block_is_guessed) block.text += "*";
        table.rows.push_back({{{unique_name(build, *kernel)},
                               linked(used.registers),
                               used.unbounded_stack ? Cell{"unbounded", 0} : linked(used.frame.stack_bytes),
                               plain(used.frame.spill_store_bytes),
                               plain(used.frame.spill_load_bytes),
                               linked(used.shared_bytes),
                               plain(used.constant_bytes),
                               plain(used.barriers),
                               block,
                               launch.occupancy ? percent_cell(launch.occupancy->fraction) : plain(std::nullopt),
                               {launch.occupancy ? describe(launch.occupancy->limiters) : ""}}});
        for (const auto& [name, symbol, frame] : used.callees) {
            table.rows.push_back({{{"  calls " + name},
                                   {},
                                   plain(frame.stack_bytes),
                                   plain(frame.spill_store_bytes),
                                   plain(frame.spill_load_bytes)}});
            table.rows.back().cells.resize(table.columns.size());
        }
    }
    return table;
}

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

Table mix_table(const std::vector<MixEntry>& mix) {
    Table table{{keyed("kind", {"instruction"}), keyed("a", {"A"}), keyed("b", {"B"})}};
    for (const auto& [kind, before, after] : mix)
        table.rows.push_back({{{kind}, number_cell(before), number_cell(after)}});
    return table;
}

}  // namespace spillway
