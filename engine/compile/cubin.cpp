#include "engine/compile/cubin.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/compile/cubin_sections.hpp"

namespace spillway {
namespace {

/// Bank 3 holds the file's __constant__ variables, and bank 2 a kernel's literals.
bool is_constant_data(const Section& section, std::string_view symbol) {
    return section.name == ".nv.constant3" ||
           (section.name.starts_with(".nv.constant2.") && after(section.name, "2.") == symbol);
}

}  // namespace

void set_constant_bytes(std::string_view cubin, std::vector<Kernel>& kernels) {
    auto banks = sections_of(cubin);
    std::erase_if(banks, [](const Section& section) { return !is_constant_data(section, after(section.name, "2.")); });
    for (Kernel& kernel : kernels) {
        std::size_t bytes = 0;
        for (const Section& bank : banks)
            if (is_constant_data(bank, kernel.symbol)) bytes += bank.header.sh_size;
        kernel.resources.constant_bytes = static_cast<int>(bytes);
    }
}

std::optional<std::size_t> symbol_index(std::string_view cubin, std::string_view symbol) {
    const auto symbols = symbols_of(cubin);
    const auto found = std::ranges::find_if(symbols, [&](const auto& entry) { return entry.first == symbol; });
    return found == symbols.end() ? std::nullopt : std::optional<std::size_t>(found - symbols.begin());
}

std::set<std::string> exported_symbols(std::string_view cubin) {
    std::set<std::string> names;
    for (const auto& [name, entry] : symbols_of(cubin))
        if (entry.st_shndx != SHN_UNDEF && ELF64_ST_BIND(entry.st_info) != STB_LOCAL) names.emplace(name);
    return names;
}

std::vector<CubinVariable> variables_in(std::string_view cubin) {
    const auto sections = sections_of(cubin);
    std::set<std::pair<std::size_t, std::uint64_t>> relocated;  // sections, and offsets in them
    for (const Section& section : sections) {
        const bool is_table = section.header.sh_type == SHT_REL || section.header.sh_type == SHT_RELA;
        const std::size_t step = section.header.sh_type == SHT_REL ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
        for (std::size_t at = 0; is_table && at < section.bytes.size(); at += step)
            relocated.emplace(section.header.sh_info, read_at<Elf64_Rel>(section.bytes, at).r_offset);
    }
    std::vector<CubinVariable> variables;
    for (const auto& [name, entry] : symbols_of(cubin)) {
        const std::string_view home = entry.st_shndx < sections.size() ? sections[entry.st_shndx].name : "";
        const bool is_compilers =
            name.starts_with('$') || name.starts_with("__cudart") || name.starts_with("__unnamed");
        const bool holds_address = relocated.lower_bound({entry.st_shndx, entry.st_value}) !=
                                   relocated.lower_bound({entry.st_shndx, entry.st_value + entry.st_size});
        if ((home.starts_with(".nv.global") || home == ".nv.constant3") && entry.st_size > 0 && !is_compilers &&
            !holds_address)
            variables.push_back({std::string(name), home == ".nv.constant3"});
    }
    return variables;
}

std::set<std::string, std::less<>> functions_with_sections(std::string_view cubin) {
    std::set<std::string, std::less<>> names;
    for (const Section& section : sections_of(cubin))
        if (section.name.starts_with(".text.")) names.emplace(after(section.name, ".text."));
    return names;
}

bool is_relocatable(std::string_view cubin) {
    return read_at<Elf64_Ehdr>(cubin, 0).e_type == ET_REL;
}

std::string code_identity(std::string_view cubin, const Kernel& kernel) {
    const Resources& used = kernel.resources;
    std::string identity = fmt("{} {} {} {}", used.registers, used.frame.stack_bytes, used.shared_bytes,
                               kernel.entry.max_threads.value_or(0));
    for (const Section& section : sections_of(cubin)) {
        // Relocatable code keeps each callee in a section of its own, after linking too.
        const auto function = section.name.starts_with(".text.") ? after(section.name, ".text.") : "";
        const bool is_code = function == kernel.symbol ||
                             std::ranges::contains(used.callees, function, &Callee::symbol) ||
                             (!function.empty() && is_relocatable(cubin));
        if (is_code || is_constant_data(section, kernel.symbol) || section.name == ".nv.global.init")
            identity += fmt("\n{}:{}", section.bytes.size(), section.bytes);
    }
    return identity;
}

bool has_cluster_size(std::string_view cubin, std::string_view symbol) {
    return std::ranges::any_of(sections_of(cubin), [wanted = fmt(".nv.info.{}", symbol)](const Section& section) {
        return section.name == wanted &&
               std::ranges::contains(attributes_in(section), AttributeKind::cta_per_cluster, &CubinAttribute::kind);
    });
}

std::string_view instructions_of(std::string_view cubin, std::string_view symbol) {
    const std::vector<Section> sections = sections_of(cubin);
    const auto found = std::ranges::find(sections, fmt(".text.{}", symbol), &Section::name);
    return found == sections.end() ? std::string_view() : found->bytes;
}

std::set<unsigned> spill_addresses(std::string_view cubin, std::string_view symbol) {
    std::set<unsigned> addresses;
    const std::string wanted = fmt(".nv.info.{}", symbol);
    for (const Section& section : sections_of(cubin))
        if (section.name == wanted)
            for (const CubinAttribute& attribute : attributes_in(section))
                std::ranges::copy(spills_in(attribute), std::inserter(addresses, addresses.end()));
    return addresses;
}

}  // namespace spillway
