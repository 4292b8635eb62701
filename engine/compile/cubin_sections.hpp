#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include <elf.h>

/// A cubin's sections, symbols and attributes, as views of its bytes. What does not fit in those is empty.
namespace spillway {

[[nodiscard]] inline std::string_view slice(std::string_view bytes, std::size_t offset, std::size_t size) {
    return offset > bytes.size() ? std::string_view() : bytes.substr(offset, size);
}

/// All zeros if it does not fit.
template <class T>
[[nodiscard]] T read_at(std::string_view bytes, std::size_t offset) {
    T value{};
    if (const auto part = slice(bytes, offset, sizeof value); part.size() == sizeof value)
        std::memcpy(&value, part.data(), part.size());
    return value;
}

struct Section {
    std::string_view name;
    std::string_view bytes;
    Elf64_Shdr header;
};

[[nodiscard]] std::vector<Section> sections_of(std::string_view cubin);
[[nodiscard]] std::vector<std::pair<std::string_view, Elf64_Sym>> symbols_of(std::string_view cubin);

/// As 'cuobjdump -elf' names them, after EIATTR_.
enum class AttributeKind : std::uint8_t {
    error = 0x00,
    max_threads = 0x05,
    reqntid = 0x10,
    frame_size = 0x11,
    min_stack_size = 0x12,
    regcount = 0x2F,
    cuda_api_version = 0x37,
    cta_per_cluster = 0x3D,
    num_barriers = 0x4C,
    annotations = 0x55,
};

struct CubinAttribute {
    AttributeKind kind;
    std::string_view value;

    [[nodiscard]] std::uint32_t word(std::size_t index) const { return read_at<std::uint32_t>(value, 4 * index); }
};

/// Of .nv.info, or of a function's .nv.info.SYMBOL.
[[nodiscard]] std::vector<CubinAttribute> attributes_in(const Section& section);

/// The addresses of the instructions that it marks as a spill or a refill.
[[nodiscard]] std::vector<unsigned> spills_in(const CubinAttribute& attribute);

}  // namespace spillway
