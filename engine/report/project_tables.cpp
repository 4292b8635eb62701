#include "engine/report/project_tables.hpp"

#include <algorithm>

#include "engine/base/parallel.hpp"
#include "engine/base/text.hpp"
#include "engine/report/kernel_columns.hpp"

namespace spillway {
namespace {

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

Table kernels_table(const Project& project, const std::vector<ProjectKernel>& kernels) {
    std::vector columns(kernel_list_columns.begin(), kernel_list_columns.end());
    if (project.file_count() == 1 && project.files.front().variant.empty()) columns.pop_back();
    std::ranges::rotate(columns, columns.begin() + 1);
    Table table;
    for (const KernelOrder column : columns) table.columns.push_back(kernel_heading(column));
    table.rows.resize(kernels.size());
    parallel_for_many(kernels.size(), [&](std::size_t i) {
        auto& cells = table.rows[i].cells;
        cells.reserve(columns.size());
        for (const KernelOrder column : columns) cells.push_back(kernel_cell({project, kernels[i]}, column));
    });
    return table;
}

std::string describe_size(const Project& project) {
    const auto archs = project.archs();
    return fmt("{} in {}{}{}", count_of(project.kernel_count(), "kernel", "kernels"),
               project.file_count() == 1 ? project.name_of(*std::ranges::find_if(project.files, &Sizing::is_sized))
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
    for (const auto& [path, name] : slow_path_names.entries)
        if (any([path](const Sizing&, const SizedKernel& kernel) {
                return kernel.slow_paths && (*kernel.slow_paths)[path] > 0;
            }))
            notes.push_back(fmt("{}: the number of {}.", name, slow_path_meanings[path]));
    if (any([](const Sizing&, const SizedKernel& kernel) { return kernel.resources.is_lower_bound; }))
        notes.emplace_back("\u2265 marks relocatable code, to which linking can add.");
    return notes;
}

Table changes_table(const ProjectDiff& diff, const Project& before, const Project& after) {
    using enum KernelOrder;
    constexpr std::array figures{registers, spills, stack, shared, occupancy};
    const bool has_files = before.file_count() > 1 || after.file_count() > 1;
    Table table{{{"change"}}};
    for (const KernelOrder figure : figures) table.columns.push_back(kernel_heading(figure));
    table.columns.insert(table.columns.end(),
                         {{"remark"}, kernel_heading(arch), kernel_heading(file), kernel_heading(name)});
    for (const KernelChange& change : diff.changes) {
        auto& cells =
            table.rows.emplace_back(std::vector<Cell>{{replace_all(trend_names[change.trend], "_", " ")}}).cells;
        const ListedKernel own(change.after.kernel != nullptr ? after : before, change.either());
        for (const KernelOrder figure : figures) {
            std::string text = figure == occupancy && change.occupancy ? format_percent(*change.occupancy)
                                                                       : kernel_cell(own, figure).text;
            const std::string old =
                change.before.kernel != nullptr ? kernel_cell({before, change.before}, figure).text : text;
            cells.push_back({old == text ? text : fmt("{} \u2192 {}", old, text), 0});
        }
        cells.insert(cells.end(), {{remarks_on(change)},
                                   kernel_cell(own, arch),
                                   has_files ? kernel_cell(own, file) : Cell{},
                                   kernel_cell(own, name)});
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
    const bool has_other_code = std::ranges::contains(diff.changes, Trend::code_differs, &KernelChange::trend);
    return fmt("{} worse{}, {} added, {} removed, {} better, {}{} unchanged.", count(Trend::worse),
               worst.empty() ? "" : fmt(" ({})", join(worst, ", ")), count(Trend::added), count(Trend::removed),
               count(Trend::better), has_other_code ? count(Trend::code_differs) + " whose code differs, " : "",
               counted(diff.unchanged));
}

std::string library_kernels_note(std::size_t count) {
    return fmt("Not listed: {} of libraries such as CUB and Thrust. To see them, use --kernel or --json.",
               count_of(count, "kernel", "kernels"));
}

}  // namespace spillway
