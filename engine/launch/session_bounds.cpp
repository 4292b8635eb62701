// The launches of a session that are made to see whether a kernel stays inside its allocations.

#include <cstring>

#include "engine/compile/cubin.hpp"
#include "engine/compile/cubin_sections.hpp"
#include "engine/launch/allocation_map.hpp"
#include "engine/launch/printed.hpp"
#include "engine/launch/session.hpp"

namespace spillway {
namespace {

using TableWords = std::vector<std::uint64_t>;

Result<CUdeviceptr> address_in(const Module& module, const char* symbol, const TableWords& words) {
    const auto address = module.variable(symbol, std::span(words).size_bytes());
    if (!address) return bad_input("The bounds-checking copy of the kernel lacks its variables.");
    return *address;
}

Result<> read_words(const Module& module, const char* symbol, TableWords& words) {
    if (words.empty()) return {};
    SPILLWAY_LET(address, address_in(module, symbol, words));
    return check(driver().cuMemcpyDtoH(words.data(), address, std::span(words).size_bytes()), "Reading the bounds");
}

Result<> write_words(CUdeviceptr address, const TableWords& words) {
    return check(driver().cuMemcpyHtoD(address, words.data(), std::span(words).size_bytes()), "Setting the bounds");
}

AllocationMap map_of(const std::vector<DeviceBuffer>& buffers, const BoundsLayout& layout,
                     const TableWords& variables) {
    std::vector<NamedMemory> memory;
    for (const DeviceBuffer& buffer : buffers) {
        const Buffer& spec = buffer.spec();
        if (spec.is_constant || buffer.array() != nullptr) continue;
        memory.push_back({spec.name,
                          {buffer.address(), spec.bytes()},
                          spec.captured && !spec.captured->is_typed ? 0 : spec.count,
                          spec.captured.transform([](const CapturedPlace& place) { return place.memory; })});
        memory.push_back({spec.name, buffer.table()});
    }
    for (const auto& [variable, address] : std::views::zip(layout.variables, variables))
        memory.push_back({variable.name, {address, variable.bytes}});
    return AllocationMap(std::move(memory));
}

std::vector<Overrun> overruns_in(const TableWords& table, const BoundsLayout& layout, const AllocationMap& map,
                                 const std::vector<std::optional<std::uint64_t>>& pointers) {
    std::multimap<std::uint64_t, Overrun> in_order;
    for (std::size_t site = 0; site < layout.site_origins.size(); ++site) {
        const auto record = std::span(table).subspan(layout.site_word(site), BoundsLayout::site_words);
        if (record[2] == 0) continue;
        Overrun highest = map.overrun_at(record[1], pointers[layout.site_origins[site]]);
        Overrun lowest = map.overrun_at(~record[0], pointers[layout.site_origins[site]]);
        highest.site = lowest.site = site;
        const bool are_on_one_side = lowest.buffer == highest.buffer && (lowest.offset < 0) == (highest.offset < 0);
        if (!are_on_one_side || highest.offset >= 0) in_order.emplace(record[2], highest);
        if (!are_on_one_side || lowest.offset < 0) in_order.emplace(record[2], lowest);
    }
    const auto overruns = std::views::values(in_order);
    return {overruns.begin(), overruns.end()};
}

/// Linked code keeps what the kernel calls in other sections, so every function that both have must be the same.
bool is_same_code(const Launch& build, const Launch& original) {
    const auto functions = functions_with_sections(original.cubin);
    return code_identity(build.cubin, {.symbol = build.symbol}) ==
               code_identity(original.cubin, {.symbol = original.symbol}) &&
           std::ranges::all_of(functions_with_sections(build.cubin), [&](const std::string& function) {
               return function == build.symbol ||
                      (functions.contains(function) &&
                       instructions_of(build.cubin, function) == instructions_of(original.cubin, function));
           });
}

}  // namespace

Result<BoundsOutcome> Session::run(const BoundsTrial& trial) {
    const BoundsLayout& layout = trial.layout;
    SPILLWAY_LET(kernel, load({trial.copy, trial.plain.symbol, trial.plain.call}));
    TableWords variables(layout.variables.size());
    SPILLWAY_TRY(read_words(module_, BoundsLayout::addresses, variables));
    const AllocationMap map = map_of(buffers_, layout, variables);

    TableWords allocations;
    for (const AddressRange& each : map.allocations()) allocations.insert(allocations.end(), {each.start, each.end()});
    allocations.push_back(0);  // there may be none
    SPILLWAY_LET(list, DeviceMemory::allocate(std::span(allocations).size_bytes(), "a list of the allocations"));
    SPILLWAY_TRY(write_words(list.address(), allocations));
    bounds_list_ = std::move(list);

    TableWords table(layout.words());
    table[0] = bounds_list_.address();
    table[1] = map.allocations().size();
    std::vector<std::optional<std::uint64_t>> pointers;
    for (const AddressOrigin& origin : layout.origins) {
        TableWords values;
        for (const auto& [argument, offset] : origin.words)
            values.push_back(read_at<std::uint64_t>(kernel.arguments.at(argument), offset));
        for (const std::size_t variable : origin.variables) values.push_back(variables.at(variable));
        const std::size_t at = layout.origin_word(pointers.size());
        if (const auto pointer = pointers.emplace_back(map.only_pointer(values))) {
            table[at] = map.allocation_at(*pointer).start;
            table[at + 1] = map.allocation_at(*pointer).end();
        }
    }
    SPILLWAY_LET(address, address_in(module_, BoundsLayout::table, table));
    SPILLWAY_TRY(write_words(address, table));

    SPILLWAY_TRY(restore_all());
    const auto launched = kernel.enqueue().and_then([&] { return wait_for_gpu(trial.timeout_seconds); });
    take_printed();
    SPILLWAY_TRY(launched);
    SPILLWAY_TRY(read_words(module_, BoundsLayout::table, table));
    return BoundsOutcome{overruns_in(table, layout, map, pointers),
                         replay_ && is_same_code(trial.plain, replay_->original())};
}

Result<Reach> Session::run(const ReachTrial& trial) {
    if (!replay_ || !replay_->allocations().at(trial.captured).is_mapped()) return Reach::unknown;
    const CapturedMemory& memory = replay_->allocations()[trial.captured];
    SPILLWAY_LET(kernel, load(replay_->original()));
    SPILLWAY_TRY(restore_all());

    // One guard starts at the boundary. There is room to spare on the other side, which is not being asked about.
    constexpr std::uint64_t spare = std::uint64_t{4} << 20U;
    const bool is_past_end = trial.boundary > 0;
    SPILLWAY_LET(guarded, MappedMemory::create_between_guards(
                              spare + (is_past_end ? trial.boundary : memory.bytes - trial.boundary),
                              trial.only_stores ? MappedMemory::GuardAccess::reading : MappedMemory::GuardAccess::none,
                              gpu_.index));
    const auto [start, bytes] = guarded.between_guards();
    const AddressRange old{memory.address, memory.bytes};
    const AddressRange moved{(is_past_end ? start + bytes : start) - trial.boundary, memory.bytes};
    const std::uint64_t distance = moved.start - old.start;
    for (const DeviceBuffer* buffer : writable())
        SPILLWAY_TRY(support_.move_pointers({buffer->address(), buffer->spec().bytes()}, old, distance));
    SPILLWAY_TRY(check(driver().cuMemcpyDtoD(moved.start, old.start, old.bytes), "Copying a buffer"));
    for (std::string& argument : kernel.arguments)
        for (std::size_t at = 0; at + sizeof distance <= argument.size(); at += 4)
            if (std::uint64_t word = read_at<std::uint64_t>(argument, at); old.holds(word)) {
                word += distance;
                std::memcpy(&argument[at], &word, sizeof word);
            }

    SPILLWAY_TRY(kernel.enqueue());
    const auto finished = wait_for_gpu(trial.timeout_seconds);
    take_printed();
    if (finished) return Reach::stays_inside;
    guarded_ = std::move(guarded);
    // The move can misalign the kernel's vector loads, and that fault says nothing.
    return driver().cuStreamQuery(nullptr) == CUDA_ERROR_ILLEGAL_ADDRESS ? Reach::reaches : Reach::unknown;
}

}  // namespace spillway
