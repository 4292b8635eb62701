#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/result.hpp"

/// Reads the DWARF that a debug compile writes into PTX as `.b8` lines, which no DWARF library takes.
namespace spillway::dwarf {

enum class Tag : std::uint64_t {
    none = 0,
    array_type = 0x01,
    class_type = 0x02,
    enumeration_type = 0x04,
    formal_parameter = 0x05,
    member = 0x0D,
    pointer_type = 0x0F,
    reference_type = 0x10,
    structure_type = 0x13,
    type_alias = 0x16,
    inheritance = 0x1C,
    subrange_type = 0x21,
    base_type = 0x24,
    const_type = 0x26,
    subprogram = 0x2E,
    variable = 0x34,
    volatile_type = 0x35,
    restrict_type = 0x37,
};

enum class Attribute : std::uint64_t {
    name = 0x03,
    byte_size = 0x0B,
    bit_size = 0x0D,
    upper_bound = 0x2F,
    abstract_origin = 0x31,
    address_class = 0x33,
    count = 0x37,
    member_location = 0x38,
    encoding = 0x3E,
    specification = 0x47,
    type = 0x49,
    linkage_name = 0x2007,
};

struct Entry {
    Tag tag{};
    std::map<Attribute, std::uint64_t> numbers;  // a reference is the offset of the entry that it names
    std::map<Attribute, std::string> strings;
    std::vector<std::uint64_t> children;

    [[nodiscard]] std::optional<std::uint64_t> number(Attribute attribute) const;
    [[nodiscard]] std::string string(Attribute attribute) const;
};

/// By offset in the section.
using Entries = std::map<std::uint64_t, Entry>;

/// Assembles a section's data lines. Labels count as zero: no attribute that we read uses one.
[[nodiscard]] std::string section_bytes(std::string_view ptx, std::string_view name);

[[nodiscard]] Result<Entries> read_entries(std::string_view ptx);

}  // namespace spillway::dwarf
