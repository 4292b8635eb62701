#include "engine/report/source_report.hpp"

#include "engine/base/text.hpp"
#include "engine/job/inspection.hpp"
#include "engine/job/kernel_source.hpp"
#include "engine/report/project_tables.hpp"
#include "engine/report/register_report.hpp"
#include "engine/results/json.hpp"
#include "engine/results/resource_columns.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

std::optional<int> block_of(const KernelEntry& entry) {
    return entry.launch.config.transform([](const LaunchConfig& config) { return threads_in(config.block); });
}

Columns<KernelEntry> entry_columns(const SourceReport& report) {
    Columns<KernelEntry> columns;
    add_columns(columns,
                Columns<Kernel>{
                    {"name", &Kernel::name, Column{"kernel"},
                     [&](const Kernel& kernel) { return Cell{shortened_name(unique_name(*report.build, kernel))}; }},
                    {"symbol", &Kernel::symbol},
                    {"signature", &Kernel::signature},
                    {"file", [&](const Kernel&) { return report.source.path.native(); }},
                    {"arch", [&](const Kernel&) { return report.build->options.arch.name(); }},
                    {"notes", [&](const Kernel& kernel) { return notes_on(*report.build, kernel); }}},
                [](const KernelEntry& entry) { return entry.kernel; });
    add_columns(columns, resource_columns(Digits::plain, FrameScope::own),
                [](const KernelEntry& entry) { return &entry.kernel->resources; });
    columns.push_back(
        {"block", [](const KernelEntry& entry) { return or_null(block_of(entry)); }, Column{"block"},
         [](const KernelEntry& entry) { return block_cell(block_of(entry), entry.launch.block_is_guessed); }});
    columns.push_back({"block_guessed", [](const KernelEntry& entry) { return entry.launch.block_is_guessed; }});
    add_columns(columns, occupancy_columns(),
                [](const KernelEntry& entry) { return address_or_null(entry.launch.occupancy); });
    return columns;
}

TableRow callee_row(const Callee& callee, std::size_t width) {
    TableRow row{{{"  calls " + callee.name}, {}}};
    for (const auto& column : local_columns(Digits::plain))
        row.cells.push_back(cell_in(column, Resources{.frame = callee.frame}));
    row.cells.resize(width);
    return row;
}

Table entries_table(const SourceReport& report) {
    Table table = table_of(entry_columns(report), report.kernels);
    const auto occupancy = std::ranges::find(table.columns, occupancy_column().heading) - table.columns.begin();
    for (Column& column : table.columns) column.placeholder = "";  // a callee's row is mostly empty
    std::vector<TableRow> rows = std::exchange(table.rows, {});
    for (const auto& [row, entry] : std::views::zip(rows, report.kernels)) {
        if (!entry.launch.occupancy) row.cells[occupancy] = unknown_cell();
        table.rows.push_back(std::move(row));
        for (const Callee& callee : entry.kernel->resources.callees)
            table.rows.push_back(callee_row(callee, table.columns.size()));
    }
    return table;
}

std::string resources_text(SourceReport report) {
    const Build& build = *report.build;
    std::string notes;
    if (const auto is_library = [](const KernelEntry& entry) { return is_library_name(entry.kernel->name); };
        std::ranges::any_of(report.kernels, is_library) && !std::ranges::all_of(report.kernels, is_library))
        notes = library_kernels_note(std::erase_if(report.kernels, is_library)) + "\n";
    for (const KernelEntry& entry : report.kernels)
        for (const auto& note : notes_on(build, *entry.kernel)) notes += fmt("{}: {}\n", entry.kernel->name, note);
    if (std::ranges::any_of(report.kernels, [](const KernelEntry& entry) { return entry.launch.block_is_guessed; }))
        notes += "* a guess; give the block with --block or in the experiment file\n";
    return fmt("{}, {}, {}\n{}{}", compiler_label(build.compiler, build.compiler_version), build.options.arch.name(),
               build.options.cap ? fmt("cap {}", *build.options.cap) : "no cap", to_text(entries_table(report)), notes);
}

}  // namespace

Json source_report_json(const SourceReport& report) {
    const Build& build = *report.build;
    Json kernels = json_of(entry_columns(report), report.kernels);
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        add_location(kernels[i], report.kernels[i].kernel->location);
        add_listings(kernels[i], report.kernels[i].listings);
    }
    Json templates = Json::array();
    for (const KernelText& text : report.templates)
        templates.push_back({{"name", text.name}, {"parameters", text.template_parameters}});
    return {{"format", json_format},
            {"compiler", compiler_names[build.compiler]},
            {"compiler_version", build.compiler_version},
            {"arch", build.options.arch.name()},
            {"cap", or_null(build.options.cap)},
            {"diagnostics", diagnostics_json(build.diagnostics)},
            {"kernels", std::move(kernels)},
            {"templates", std::move(templates)}};
}

std::string source_report_text(const SourceReport& report) {
    std::string text;
    for (const KernelEntry& entry : report.kernels) text += entry.listings.code_text();
    if (text.empty() && !report.kernels.empty()) text = resources_text(report);
    SourceTexts texts(report.source);
    for (const KernelEntry& entry : report.kernels)
        if (const auto& pressure = entry.listings.pressure) {
            text += fmt("\n{}\n{}", entry.kernel->name, pressure_text(*pressure, texts));
            if (const auto& variables = entry.listings.variables)
                text += fmt("\nBy variable, at the peak. {}\n{}", variables_are_inferred,
                            to_text(variables_table(*variables)));
        }
    return text;
}

}  // namespace spillway
