#include "engine/report/project_tables.hpp"

#include <algorithm>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/results/resource_columns.hpp"

namespace spillway {
namespace {

Cell spills_cell(const Footprint& used) {
    const auto amount = used.spill_amount();
    if (!amount) return {"?", 0};
    return {.text = *amount == 0 ? "0" : fmt("{} {}", *amount, used.spill_bytes ? "B" : "instr."),
            .number = *amount,
            .is_alarming = *amount > 0};
}

std::string counted(std::size_t count) {
    return format_number(static_cast<double>(count));
}

std::string remarks_on(const KernelChange& change) {
    std::vector<std::string> remarks;
    if (change.began_to_spill) remarks.emplace_back("began to spill");
    if (change.stopped_spilling) remarks.emplace_back("stopped spilling");
    if (change.occupancy_gain() != 0)
        remarks.emplace_back(change.occupancy_gain() < 0 ? "lower occupancy step" : "higher occupancy step");
    return join(remarks, ", ");
}

}  // namespace

const std::vector<KernelColumn>& kernel_columns() {
    using enum KernelOrder;
    static const std::vector<KernelColumn> columns{
        {{"kernel"}, name},
        {*registers_column().heading, registers},
        {{"spills", "Bytes of spill stores and loads. In a binary, the instructions that ptxas marked as such"},
         spills},
        {{"local", "Local memory per thread, with that of the functions that it calls, bytes", "B"}, stack},
        {{"shared", "Static shared memory, bytes", "B"}, shared},
        {{"block", "Threads per block, for the occupancy; * marks a guess"}, block},
        {*occupancy_column().heading, occupancy},
        {{"limited by"}, limiter},
        {{"arch"}, arch},
        {{"file"}, file}};
    return columns;
}

Cell kernel_cell(const Project& project, const ProjectKernel& kernel, KernelOrder column) {
    const SizedKernel& sized = *kernel.kernel;
    const Footprint& used = sized.footprint;
    const auto linked = [&](int figure) { return Cell{sized.resources.marked(std::to_string(figure)), figure}; };
    switch (column) {
        case KernelOrder::name: return {used.name};
        case KernelOrder::registers: return linked(used.registers);
        case KernelOrder::spills: return spills_cell(used);
        case KernelOrder::stack:
            if (sized.resources.unbounded_stack) return {.text = "unbounded", .number = 0, .is_alarming = true};
            return used.local_bytes ? linked(*used.local_bytes)
                                    : Cell{fmt("\u2265{}", sized.resources.frame.stack_bytes), 0};
        case KernelOrder::shared: return linked(sized.resources.shared_bytes);
        case KernelOrder::block:
            return used.block ? Cell{fmt("{}{}", *used.block, sized.block_is_guessed ? "*" : ""), *used.block}
                              : Cell{"?", 0};
        case KernelOrder::occupancy: return used.occupancy ? percent_cell(used.occupancy) : Cell{"?", 0};
        case KernelOrder::limiter: return {sized.occupancy ? describe(sized.occupancy->limiters) : ""};
        case KernelOrder::arch: return {kernel.file->options.arch.name()};
        case KernelOrder::file: return {project.name_of(*kernel.file)};
    }
    return {};
}

Table kernels_table(const Project& project, const std::vector<ProjectKernel>& kernels) {
    auto columns = kernel_columns();
    if (project.file_count() == 1) columns.pop_back();
    std::ranges::rotate(columns, columns.begin() + 1);
    Table table;
    for (const KernelColumn& each : columns) table.columns.push_back(each.column);
    table.rows.resize(kernels.size());
    parallel_for_many(kernels.size(), [&](std::size_t i) {
        auto& cells = table.rows[i].cells;
        cells.reserve(columns.size());
        for (const KernelColumn& each : columns) cells.push_back(kernel_cell(project, kernels[i], each.order));
    });
    return table;
}

std::string describe_size(const Project& project) {
    const auto archs = project.archs();
    return fmt("{} in {}{}{}", count_of(project.kernel_count(), "kernel", "kernels"),
               project.file_count() == 1 ? project.name_of(project.files.front())
                                         : count_of(project.file_count(), "file", "files"),
               archs.empty() ? "" : ", for ", names_of(archs));
}

std::string describe_spills(const std::vector<ProjectKernel>& kernels) {
    std::size_t spilling = 0;
    std::size_t unknown = 0;
    std::size_t others = 0;
    for (const auto& [file, kernel] : kernels) {
        const Footprint& used = kernel->footprint;
        if (used.spill_amount() > 0)
            ++spilling;
        else if (used.local_bytes != 0)
            ++(used.spill_amount() ? others : unknown);
    }
    std::vector<std::string> parts;
    if (spilling > 0 || unknown == 0)
        parts.push_back(spilling == 0 ? "None spills" : count_of(spilling, "spills", "spill"));
    if (unknown > 0) parts.push_back(counted(unknown) + " may spill");
    if (others > 0) parts.push_back(count_of(others, "uses", "use") + " local memory without spilling");
    return join(parts, "; ") + ".";
}

std::vector<std::string> notes_on(const Project& project) {
    const auto kernels = kernels_of(project);
    const auto any = [&](const auto& holds) {
        return std::ranges::any_of(kernels, [&](const ProjectKernel& each) { return holds(*each.file, *each.kernel); });
    };
    std::vector<std::string> notes;
    if (any([](const Sizing&, const SizedKernel& kernel) { return kernel.block_is_guessed; }))
        notes.emplace_back("* marks a guessed block: the launch bounds, where a kernel has them.");
    if (any([](const Sizing& file, const SizedKernel& kernel) {
            return file.is_binary && kernel.footprint.launch_is_guessed;
        }))
        notes.emplace_back("A binary does not record dynamic shared memory, which can lower the occupancy.");
    if (any([](const Sizing&, const SizedKernel& kernel) { return kernel.reserved_shared_bytes > 0; }))
        notes.emplace_back("From sm_90 on, a binary's shared memory includes 1 KiB that the system reserves.");
    if (any([](const Sizing&, const SizedKernel& kernel) { return kernel.resources.is_lower_bound; }))
        notes.emplace_back("\u2265 marks relocatable code, to which linking can add.");
    return notes;
}

Table changes_table(const ProjectDiff& diff, const Project& before, const Project& after) {
    using enum KernelOrder;
    constexpr std::array figures{registers, spills, stack, shared, occupancy};
    const bool has_files = before.file_count() > 1 || after.file_count() > 1;
    Table table{{{"change"},
                 {"registers"},
                 {"spills"},
                 {"local", "", "B"},
                 {"shared", "", "B"},
                 {"occupancy"},
                 {"remark"},
                 {"arch"},
                 {"file"},
                 {"kernel"}}};
    for (const KernelChange& change : diff.changes) {
        auto& cells = table.rows.emplace_back(std::vector<Cell>{{trend_names[change.trend]}}).cells;
        const Project& own = change.after.kernel != nullptr ? after : before;
        for (const KernelOrder figure : figures) {
            std::string text = figure == occupancy && change.occupancy ? format_percent(*change.occupancy)
                                                                       : kernel_cell(own, change.either(), figure).text;
            const std::string old =
                change.before.kernel != nullptr ? kernel_cell(before, change.before, figure).text : text;
            cells.push_back({old == text ? text : fmt("{} \u2192 {}", old, text), 0});
        }
        cells.insert(cells.end(), {{remarks_on(change)},
                                   kernel_cell(own, change.either(), arch),
                                   has_files ? kernel_cell(own, change.either(), file) : Cell{},
                                   kernel_cell(own, change.either(), name)});
    }
    return table;
}

std::string describe(const ProjectDiff& diff) {
    const auto count = [&](Trend trend) {
        return counted(std::ranges::count(diff.changes, trend, &KernelChange::trend));
    };
    std::vector<std::string> worst;
    if (const auto began = std::ranges::count_if(diff.changes, &KernelChange::began_to_spill); began > 0)
        worst.push_back(counted(began) + " began to spill");
    if (const auto fell =
            std::ranges::count_if(diff.changes, [](const auto& change) { return change.occupancy_gain() < 0; });
        fell > 0)
        worst.push_back(counted(fell) + " fell to a lower occupancy step");
    return fmt("{} worse{}, {} added, {} removed, {} better, {} unchanged.", count(Trend::worse),
               worst.empty() ? "" : fmt(" ({})", join(worst, ", ")), count(Trend::added), count(Trend::removed),
               count(Trend::better), counted(diff.unchanged));
}

}  // namespace spillway
