#include "engine/compile/cubin_sections.hpp"

#include <algorithm>

namespace spillway {
namespace {

std::string_view string_at(std::string_view table, std::size_t offset) {
    const auto rest = slice(table, offset, table.size());
    return rest.substr(0, rest.find('\0'));
}

}  // namespace

std::vector<Section> sections_of(std::string_view cubin) {
    const auto file = read_at<Elf64_Ehdr>(cubin, 0);
    // The first section's header holds the numbers that are too large for the file's.
    const auto first = read_at<Elf64_Shdr>(cubin, file.e_shoff);
    const std::size_t count = std::min(file.e_shnum > 0 ? file.e_shnum : first.sh_size, cubin.size() / sizeof first);
    const std::size_t names = file.e_shstrndx == SHN_XINDEX ? first.sh_link : file.e_shstrndx;
    std::vector<Section> sections;
    for (std::size_t i = 0; i < count; ++i) {
        const auto header = read_at<Elf64_Shdr>(cubin, file.e_shoff + (i * sizeof(Elf64_Shdr)));
        sections.push_back(
            {{}, header.sh_type == SHT_NOBITS ? "" : slice(cubin, header.sh_offset, header.sh_size), header});
    }
    if (names >= sections.size()) return {};
    for (Section& section : sections) section.name = string_at(sections[names].bytes, section.header.sh_name);
    return sections;
}

std::vector<std::pair<std::string_view, Elf64_Sym>> symbols_of(std::string_view cubin) {
    const auto sections = sections_of(cubin);
    const auto table = std::ranges::find(sections, ".symtab", &Section::name);
    if (table == sections.end() || table->header.sh_link >= sections.size()) return {};
    std::vector<std::pair<std::string_view, Elf64_Sym>> symbols;
    for (std::size_t i = 0; i < table->bytes.size() / sizeof(Elf64_Sym); ++i) {
        const auto entry = read_at<Elf64_Sym>(table->bytes, i * sizeof(Elf64_Sym));
        symbols.emplace_back(string_at(sections[table->header.sh_link].bytes, entry.st_name), entry);
    }
    return symbols;
}

std::vector<CubinAttribute> attributes_in(const Section& section) {
    struct Head {
        std::uint8_t format;
        AttributeKind kind;
        std::uint16_t size;  // of what follows, in the sized format; in the others, the value itself
    };
    constexpr int sized_format = 4;
    std::vector<CubinAttribute> attributes;
    for (std::size_t at = 0; at < section.bytes.size(); at += sizeof(Head)) {
        const auto head = read_at<Head>(section.bytes, at);
        const bool is_sized = head.format == sized_format;
        attributes.push_back({head.kind, is_sized ? slice(section.bytes, at + sizeof head, head.size)
                                                  : slice(section.bytes, at + 2, sizeof head.size)});
        if (is_sized) at += head.size;
    }
    return attributes;
}

std::vector<unsigned> spills_in(const CubinAttribute& attribute) {
    constexpr unsigned spill_or_refill = 1;
    std::vector<unsigned> addresses;
    for (std::size_t i = 0; attribute.kind == AttributeKind::annotations && i < attribute.value.size() / 4; i += 2)
        if (attribute.word(i) == spill_or_refill) addresses.push_back(attribute.word(i + 1));
    return addresses;
}

}  // namespace spillway
