#include "engine/report/kernel_columns.hpp"

#include <map>

#include "engine/base/text.hpp"
#include "engine/results/resource_columns.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

using Listed = const ListedKernel&;

const Resources* resources_of(Listed kernel) {
    return &kernel.sized.resources;
}

const Occupancy* occupancy_of(Listed kernel) {
    return address_or_null(kernel.sized.occupancy);
}

auto of_footprint(std::optional<int> Footprint::* figure) {
    return [figure](Listed kernel) { return or_null(kernel.sized.footprint.*figure); };
}

std::string name_in_json(Listed kernel) {
    const Footprint& used = kernel.sized.footprint;
    return used.name == used.signature ? without_parameters(used.name) : used.name;
}

Cell spills_cell(Listed kernel) {
    const Footprint& used = kernel.sized.footprint;
    const auto amount = used.spill_amount();
    if (!amount) return unknown_cell();
    return {.text = *amount == 0 ? "0" : fmt("{} {}", *amount, used.spill_bytes ? "B" : "instr."),
            .number = *amount,
            .is_alarming = *amount > 0};
}

Cell local_cell(Listed kernel) {
    const Resources& used = kernel.sized.resources;
    const auto& bytes = kernel.sized.footprint.local_bytes;
    if (used.unbounded_stack) return {.text = "unbounded", .number = 0, .is_alarming = true};
    return bytes ? Cell{used.marked(std::to_string(*bytes)), *bytes}
                 : Cell{fmt("\u2265{}", used.total_frame().stack_bytes), 0};
}

ColumnOf<ListedKernel> slow_path_column(SlowPath path) {
    const auto count_in = [path](Listed kernel) {
        return kernel.sized.slow_paths.transform([path](const SlowPathCounts& counts) { return counts[path]; });
    };
    return {slow_path_names[path] + "_instructions", [=](Listed kernel) { return or_null(count_in(kernel)); },
            Column{slow_path_names[path], "How many it has of: " + slow_path_meanings[path]},
            [=](Listed kernel) {
                const auto count = count_in(kernel);
                return !count ? unknown_cell() : *count > 0 ? Cell{std::to_string(*count), *count} : Cell{};
            }};
}

const ColumnOf<ListedKernel>& column_for(KernelOrder order) {
    using enum KernelOrder;
    static const std::map<KernelOrder, ColumnOf<ListedKernel>> columns{
        {name,
         {"name", name_in_json, Column{"kernel"},
          [](Listed kernel) { return Cell{shortened_name(kernel.sized.label(kernel.file.file))}; }}},
        {registers, part_column<ListedKernel>(registers_column(Digits::plain), resources_of)},
        {spills,
         {"spill_bytes", of_footprint(&Footprint::spill_bytes),
          Column{"spills", "Bytes of spill stores and loads. In a binary, the instructions that ptxas marked as such"},
          spills_cell}},
        {stack,
         {"local_bytes", of_footprint(&Footprint::local_bytes),
          Column{"local", "Local memory per thread, with that of the functions that it calls, bytes", "B"},
          local_cell}},
        {shared, part_column<ListedKernel>(shared_column(Digits::plain), resources_of)},
        {block,
         {"block", of_footprint(&Footprint::block),
          Column{"block", "Threads per block, for the occupancy; * marks a guess"},
          [](Listed kernel) { return block_cell(kernel.sized.footprint.block, kernel.sized.block_is_guessed); }}},
        {occupancy, part_column<ListedKernel>(occupancy_column(), occupancy_of)},
        {limiter, part_column<ListedKernel>(limiters_column(), occupancy_of)},
        {fp64, slow_path_column(SlowPath::fp64)},
        {div64, slow_path_column(SlowPath::div64)},
        {narrow, slow_path_column(SlowPath::narrow)},
        {generic, slow_path_column(SlowPath::generic)},
        {arch, {"arch", [](Listed kernel) { return kernel.file.options.arch.name(); }, Column{"arch"}}},
        {file,
         {"file", [](Listed kernel) { return kernel.file.file.native(); }, Column{"file"},
          [](Listed kernel) {
              return Cell{kernel.file.variant.empty() ? kernel.project.name_of(kernel.file) : kernel.file.variant};
          }}}};
    return columns.at(order);
}

Columns<ListedKernel> json_columns(bool is_binary) {
    using enum KernelOrder;
    Columns<ListedKernel> columns{column_for(name),
                                  {"symbol", [](Listed kernel) { return kernel.sized.symbol; }},
                                  {"signature", [](Listed kernel) { return kernel.sized.footprint.signature; }},
                                  column_for(file),
                                  column_for(arch)};
    add_columns(columns, resource_columns(Digits::plain, FrameScope::own), resources_of);
    if (is_binary)  // the first two replace what a compiler reports
        columns.insert(columns.end(),
                       {{"stack_bytes", [](Listed kernel) { return or_null(kernel.sized.stack.bytes); }},
                        {"callees", [](Listed) { return nullptr; }},
                        {"reserved_shared_bytes", [](Listed kernel) { return kernel.sized.reserved_shared_bytes; }},
                        {"variant", [](Listed kernel) { return text_or_null(kernel.file.variant); }},
                        {"spill_instructions", of_footprint(&Footprint::spill_instructions)}});
    columns.insert(
        columns.end(),
        {column_for(stack), column_for(spills), column_for(block), {"launch_guessed", [](Listed kernel) {
                                                                        return kernel.sized.footprint.launch_is_guessed;
                                                                    }}});
    add_columns(columns, occupancy_columns(), occupancy_of);
    for (const KernelOrder count : {fp64, div64, narrow, generic}) columns.push_back(column_for(count));
    return columns;
}

}  // namespace

const Column& kernel_heading(KernelOrder column) {
    return *column_for(column).heading;
}

Cell kernel_cell(const ListedKernel& kernel, KernelOrder column) {
    const bool is_unknown = column == KernelOrder::occupancy && !kernel.sized.occupancy;
    return is_unknown ? unknown_cell() : cell_in(column_for(column), kernel);
}

Json kernel_json(const ListedKernel& kernel) {
    static const auto of_source = json_columns(false);
    static const auto of_binary = json_columns(true);
    Json entry = Json::object();
    entry.get_ref<Json::object_t&>().reserve(48);  // growing would copy every key and value
    add_values(entry, kernel.file.is_binary ? of_binary : of_source, &kernel);
    return entry;
}

}  // namespace spillway
