#include "engine/report/register_report.hpp"

#include "engine/base/text.hpp"
#include "engine/report/code_tables.hpp"

namespace spillway {

std::string pressure_text(const Disassembly& report, SourceTexts& texts) {
    const auto& [sass, pressure] = report;
    const auto peak = peak_row(pressure);
    if (!peak) return "No register is ever live.\n";
    const std::string local = describe(local_uses(sass));
    return fmt("The peak is {} live registers, at {:04x}: {}\n{}{}{}", pressure[*peak].count(),
               sass[*peak].address.value_or(0), sass[*peak].text, to_text(pressure_table(report, *peak, texts)), local,
               local.empty() ? "" : "\n");
}

void add_register_report(Json& kernel, const Disassembly& report) {
    const auto& [sass, pressure] = report;
    const auto peak = peak_row(pressure);
    kernel["peak_live_registers"] = peak ? pressure[*peak].count() : 0;
    struct Live {
        Location location;
        std::size_t registers = 0;
    };
    std::vector<Live> held;
    std::vector<Live> most;
    for (const auto& [line, registers] : peak ? live_values(sass, pressure, *peak) : std::vector<LiveValues>())
        held.push_back({line, registers.count()});
    for (const auto& [line, registers] : peaks_by_line(sass, pressure))
        most.push_back({line, static_cast<std::size_t>(registers)});
    const auto figures_of = [](const Live& live) { return Json{{"registers", live.registers}}; };
    kernel["live_by_line"] = by_source_line(most, figures_of, [](Live& sum, const Live& more) {
        sum.registers = std::max(sum.registers, more.registers);
        return true;
    });
    kernel["live_at_peak"] = by_source_line(held, figures_of, [](Live& sum, const Live& more) {
        sum.registers += more.registers;
        return true;
    });
    kernel["local_uses"] = local_uses_json(local_uses(sass));
}

}  // namespace spillway
