#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/device/arch.hpp"

/// What device code a binary holds, read from its headers alone.
namespace spillway {

/// The device code of one compiled file, or of one device link, for all its architectures.
struct Fatbin {
    std::string member;  // of an archive
    std::size_t offset = 0;
    std::size_t size = 0;
    std::vector<Arch> cubins;
    std::vector<Arch> ptx;
    std::vector<Arch> lto;
    bool is_relocatable = false;
    bool is_linked_in_archive = false;  // so another member has its final code
};

struct DeviceCode {
    std::vector<Fatbin> fatbins;          // in the order that cuobjdump unpacks them; none for a bare cubin
    std::vector<std::string> unreadable;  // members that may have device code in another form; "" for the file itself
};

[[nodiscard]] DeviceCode find_device_code(std::string_view binary);

/// The names by which device linking knows an ELF file's relocatable code, or all that was linked into it.
[[nodiscard]] std::vector<std::string_view> module_ids(std::string_view elf);

}  // namespace spillway
