#include "app/cli/register_report.hpp"

#include "app/cli/console.hpp"
#include "engine/base/text.hpp"

namespace spillway::cli {

std::string as_text(const RegisterReport& report, std::string_view source) {
    const auto& [sass, pressure] = report;
    const auto peak = peak_row(pressure);
    if (!peak) return "No register is ever live.\n";
    std::map<int, std::size_t> held;
    for (const auto& [line, registers] : live_values(sass, pressure, *peak)) held[line] = registers.count();

    std::vector<Row> rows{{"line", "most live", "holds at the peak", "source"}};
    for (const auto& [line, most] : peaks_by_line(sass, pressure))
        rows.push_back({std::to_string(line), std::to_string(most),
                        held.contains(line) ? std::to_string(held[line]) : "", line_of(source, line)});
    const std::string local = describe(local_uses(sass));
    return fmt("The peak is {} live registers, at {:04x}: {}\n{}{}{}", pressure[*peak].count(),
               sass[*peak].address.value_or(0), sass[*peak].text, table(rows, "rrrl"), local,
               local.empty() ? "" : "\n");
}

void add_register_report(Json& kernel, const RegisterReport& report) {
    const auto& [sass, pressure] = report;
    const auto peak = peak_row(pressure);
    kernel["peak_live_registers"] = peak ? pressure[*peak].count() : 0;
    kernel["live_at_peak"] = kernel["live_by_line"] = Json::array();
    for (const auto& [line, registers] : peak ? live_values(sass, pressure, *peak) : std::vector<LiveValues>())
        kernel["live_at_peak"].push_back({{"line", line > 0 ? Json(line) : Json()}, {"registers", registers.count()}});
    for (const auto& [line, most] : peaks_by_line(sass, pressure))
        kernel["live_by_line"].push_back({{"line", line}, {"registers", most}});
    kernel["local_uses"] = local_uses_json(local_uses(sass));
}

}  // namespace spillway::cli
