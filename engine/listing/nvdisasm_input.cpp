#include "engine/listing/nvdisasm_input.hpp"

#include <set>

#include "engine/compile/cubin_sections.hpp"
#include "engine/compile/options.hpp"

namespace spillway {

std::string with_register_counts_below_255(std::string cubin) {
    std::vector<std::size_t> counts;  // where the lowest byte of each is
    std::size_t header_at = read_at<Elf64_Ehdr>(cubin, 0).e_shoff;
    for (const Section& section : sections_of(cubin)) {
        // Before sm_90, the highest byte of a function's sh_info repeats its count.
        if (section.name.starts_with(".text.") && section.header.sh_info >> 24U == max_registers)
            counts.push_back(header_at + offsetof(Elf64_Shdr, sh_info) + 3);
        header_at += sizeof(Elf64_Shdr);
        if (section.name != ".nv.info") continue;
        for (const CubinAttribute& attribute : attributes_in(section))
            if (attribute.kind == AttributeKind::regcount && attribute.word(1) == max_registers)
                counts.push_back(attribute.value.data() + sizeof(std::uint32_t) - cubin.data());
    }
    for (const std::size_t at : counts) cubin[at] = static_cast<char>(max_registers - 1);
    return cubin;
}

std::string with_calls_of_labels_as_branches(std::string cubin, int capability) {
    if (capability < 80 || capability > 89) return cubin;
    struct Encoded {
        std::uint16_t opcode_and_guard;
        std::uint16_t unused;
        std::int32_t offset;  // of the target, from the next instruction
        std::uint64_t modifiers;
    };
    constexpr unsigned opcode_mask = 0xFFF;
    constexpr unsigned relative_call = 0x944;
    constexpr unsigned branch = 0x947;
    constexpr unsigned always = 7;
    constexpr std::uint64_t no_increment = 1U << 22U;
    std::set<std::pair<std::size_t, std::uint64_t>> functions;  // the section and address of each
    for (const auto& [name, symbol] : symbols_of(cubin))
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) functions.emplace(symbol.st_shndx, symbol.st_value);
    const auto sections = sections_of(cubin);
    for (std::size_t index = 0; index < sections.size(); ++index) {
        const Section& section = sections[index];
        for (std::size_t at = 0; section.name.starts_with(".text.") && at < section.bytes.size();
             at += sizeof(Encoded)) {
            auto encoded = read_at<Encoded>(section.bytes, at);
            if ((encoded.opcode_and_guard & opcode_mask) != relative_call ||
                encoded.opcode_and_guard >> 12U == always ||
                functions.contains({index, at + sizeof encoded + encoded.offset}))
                continue;
            encoded.opcode_and_guard ^= relative_call ^ branch;
            encoded.modifiers &= ~no_increment;
            std::memcpy(cubin.data() + section.header.sh_offset + at, &encoded, sizeof encoded);
        }
    }
    return cubin;
}

std::optional<std::string> with_newer_elf_header(std::string cubin) {
    constexpr unsigned char newer_os_abi = 0x41;
    constexpr std::uint32_t newer_flags = 0x600'0004;  // with 64-bit addresses
    auto header = read_at<Elf64_Ehdr>(cubin, 0);
    if (header.e_ident[EI_ABIVERSION] != 7) return std::nullopt;
    header.e_ident[EI_OSABI] = newer_os_abi;
    header.e_ident[EI_ABIVERSION] = 8;
    const std::uint32_t capability = header.e_flags & 0xFFU;
    header.e_flags = newer_flags | (capability << 8U);
    std::memcpy(cubin.data(), &header, sizeof header);
    return cubin;
}

}  // namespace spillway
