#include "engine/binary/cubin_usage.hpp"

#include <algorithm>
#include <functional>
#include <unordered_map>

#include "engine/base/hash.hpp"
#include "engine/base/text.hpp"
#include "engine/binary/stack_growth.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/compile/cubin_sections.hpp"

namespace spillway {
namespace {

int as_count(std::uint64_t value) {
    return static_cast<int>(std::min<std::uint64_t>(value, 1U << 30U));
}

int threads_of(const CubinAttribute& extents) {
    int threads = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) threads *= std::clamp(as_count(extents.word(axis)), 1, 1024);
    return threads;
}

void read_own_attributes(const Section& section, CubinUsage& usage) {
    constexpr unsigned first_to_mark_spills = 130;
    int spills = 0;
    bool marks_spills = false;
    for (const CubinAttribute& attribute : attributes_in(section)) {
        if (attribute.kind == AttributeKind::max_threads) usage.max_threads = threads_of(attribute);
        if (attribute.kind == AttributeKind::reqntid) usage.required_threads = threads_of(attribute);
        if (attribute.kind == AttributeKind::num_barriers) usage.barriers = read_at<std::uint8_t>(attribute.value, 0);
        if (attribute.kind == AttributeKind::cuda_api_version) marks_spills = attribute.word(0) >= first_to_mark_spills;
        spills += static_cast<int>(spills_in(attribute).size());
    }
    if (marks_spills || spills > 0) usage.spill_instructions = spills;
}

/// Before CUDA 13, the header of a kernel's code holds its barriers, and its registers too.
void read_code_header(const Elf64_Shdr& header, CubinUsage& usage) {
    usage.registers = std::max(usage.registers, as_count(header.sh_info >> 24U));
    usage.barriers = std::max(usage.barriers, as_count((header.sh_flags >> 20U) & 0x7FU));
}

/// Counts the slow paths, and marks the kernels whose stack can grow past the size that the cubin gives.
void read_machine_code(std::string_view cubin, int capability,
                       const std::function<CubinUsage*(std::string_view symbol)>& usage_of) {
    const auto sections = sections_of(cubin);
    std::vector<std::vector<std::uint64_t>> callees(sections.size());
    std::vector<std::vector<std::uint64_t>> divisions(sections.size());
    std::vector<bool> has_users_callee(sections.size());
    for (const auto& [name, entry] : symbols_of(cubin)) {  // a callee in its kernel's section is $KERNEL$CALLEE
        if (!name.starts_with('$') || ELF64_ST_TYPE(entry.st_info) != STT_FUNC || entry.st_shndx >= sections.size())
            continue;
        callees[entry.st_shndx].push_back(entry.st_value);
        if (const auto routine = after(name, "$__cuda_sm20_");
            (routine.starts_with("div_") || routine.starts_with("rem_")) &&
            (routine.ends_with("_s64") || routine.ends_with("_u64")))
            divisions[entry.st_shndx].push_back(entry.st_value);
        if (!name.contains("$__")) has_users_callee[entry.st_shndx] = true;
    }
    // Otherwise a call out of a section goes to the driver's own code, such as printf.
    const bool has_function_sections =
        is_relocatable(cubin) || std::ranges::any_of(sections, [&](const Section& section) {
            return section.name.starts_with(".text.") && usage_of(after(section.name, ".text.")) == nullptr;
        });
    std::vector<CubinUsage*> calling_out;
    bool has_allocating_function = false;
    for (std::size_t i = 0; i < sections.size(); ++i) {
        if (!sections[i].name.starts_with(".text.")) continue;
        std::ranges::sort(callees[i]);
        const StackGrowth growth = stack_growth_in(sections[i].bytes, callees[i], capability);
        CubinUsage* usage = usage_of(after(sections[i].name, ".text."));
        has_allocating_function |= usage == nullptr && growth.allocates;
        if (usage == nullptr) continue;
        usage->hides_frames = growth.allocates || (has_users_callee[i] && growth.recurses) ||
                              (usage->stack_bytes == 0 && !usage->is_relocatable && growth.stores_locally);
        if (growth.calls_other_section) calling_out.push_back(usage);
        if (!growth.calls_other_section || !has_function_sections)
            usage->slow_paths = count_slow_paths(sections[i].bytes, divisions[i], capability);
    }
    for (CubinUsage* usage : calling_out) usage->hides_frames |= has_allocating_function;
}

}  // namespace

std::vector<CubinKernel> kernels_in_cubin(std::string_view cubin, int capability) {
    constexpr unsigned is_entry = 0x10;
    constexpr int reserved_bytes = 1024;
    const auto symbols = symbols_of(cubin);
    std::vector<CubinKernel> kernels;
    std::unordered_map<std::string_view, std::size_t> places;
    for (const auto& [name, entry] : symbols)
        if (ELF64_ST_TYPE(entry.st_info) == STT_FUNC && (entry.st_other & is_entry) != 0 &&
            entry.st_shndx != SHN_UNDEF && places.try_emplace(name, kernels.size()).second)
            kernels.push_back({name, {.stack_bytes = 0, .is_relocatable = is_relocatable(cubin)}});
    CubinUsage of_no_kernel;
    const auto usage_of = [&](std::string_view symbol) -> CubinUsage& {
        const auto place = places.find(symbol);
        return place == places.end() ? of_no_kernel : kernels[place->second].usage;
    };

    int common_constant_bytes = 0;
    const auto sections = sections_of(cubin);
    for (const Section& section : sections) {
        const auto is = [&](std::string_view prefix) { return section.name.starts_with(prefix); };
        const int size = as_count(section.header.sh_size);
        if (is(".text.")) read_code_header(section.header, usage_of(after(section.name, ".text.")));
        if (is(".text.")) usage_of(after(section.name, ".text.")).code_hash = hash_of(section.bytes);
        if (is(".nv.shared.")) usage_of(after(section.name, ".shared.")).shared_bytes = size;
        if (is(".nv.constant2.")) usage_of(after(section.name, "2.")).constant_bytes = size;
        if (section.name == ".nv.constant3") common_constant_bytes = size;
        if (is(".nv.info.")) read_own_attributes(section, usage_of(after(section.name, ".info.")));
        if (section.name != ".nv.info") continue;
        for (const CubinAttribute& attribute : attributes_in(section)) {
            CubinUsage& usage =
                attribute.word(0) < symbols.size() ? usage_of(symbols[attribute.word(0)].first) : of_no_kernel;
            const std::uint32_t value = attribute.word(1);
            if (attribute.kind == AttributeKind::regcount) usage.registers = as_count(value);
            if (attribute.kind == AttributeKind::frame_size) usage.frame_bytes = as_count(value);
            if (attribute.kind == AttributeKind::min_stack_size)
                usage.stack_bytes = value == UINT32_MAX ? std::nullopt : std::optional(as_count(value));
        }
    }
    if (capability >= 70)
        read_machine_code(cubin, capability, [&](std::string_view symbol) {
            return places.contains(symbol) ? &usage_of(symbol) : nullptr;
        });
    for (auto& [symbol, usage] : kernels) {
        // Only its own spills are marked, not those of callees that were compiled apart from it.
        if (usage.spill_instructions == 0 &&
            (usage.hides_frames || usage.is_relocatable || usage.stack_bytes != usage.frame_bytes))
            usage.spill_instructions.reset();
        if (!usage.spill_instructions && usage.stack_bytes == 0 && !usage.hides_frames && !usage.is_relocatable)
            usage.spill_instructions = 0;
        usage.constant_bytes = as_count(std::int64_t{usage.constant_bytes} + common_constant_bytes);
        if (capability >= 90 && !usage.is_relocatable && usage.shared_bytes >= reserved_bytes)
            usage.reserved_shared_bytes = reserved_bytes;
    }
    return kernels;
}

}  // namespace spillway
