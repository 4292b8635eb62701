#include "engine/binary/binary_format.hpp"

#include <algorithm>

#include <ar.h>

#include "engine/base/text.hpp"
#include "engine/compile/cubin_sections.hpp"
#include "engine/system/mapped_file.hpp"

namespace spillway {
namespace {

std::uint64_t archive_size(std::string_view bytes) {
    std::uint64_t end = SARMAG;
    while (end + (end % 2) < bytes.size()) {
        end += end % 2;
        const auto size = trim(slice(bytes, end + offsetof(ar_hdr, ar_size), sizeof ar_hdr::ar_size));
        end += sizeof(ar_hdr) + to_integer<std::uint64_t>(size).value_or(0);
    }
    return end;
}

}  // namespace

std::uint64_t elf_size(std::string_view bytes) {
    const auto header = read_at<Elf64_Ehdr>(bytes, 0);
    return std::max({sizeof header, header.e_shoff + (std::size_t{header.e_shnum} * header.e_shentsize),
                     header.e_phoff + (std::size_t{header.e_phnum} * header.e_phentsize)});
}

std::uint64_t fatbin_size(std::string_view bytes) {
    constexpr std::size_t header_bytes = 16;
    return header_bytes + read_at<std::uint64_t>(bytes, 8);
}

bool is_unreadable_binary(const fs::path& path) {
    const auto file = MappedFile::open(path);
    return file && (file->bytes().starts_with("!<thin>\n") || file->bytes().starts_with(bitcode_magic));
}

bool is_binary(const fs::path& path) {
    const auto file = MappedFile::open(path);
    const std::string_view bytes = file ? file->bytes() : "";
    return bytes.starts_with(ELFMAG) || bytes.starts_with(ARMAG) || bytes.starts_with(fatbin_magic) ||
           is_unreadable_binary(path);
}

Result<> check_not_truncated(const fs::path& binary) {
    SPILLWAY_LET(file, MappedFile::open(binary));
    const std::string_view bytes = file.bytes();
    if (bytes.starts_with(ELFMAG "\x01")) return {};  // 32 bits, and so with no device code
    const std::uint64_t size = bytes.starts_with(ELFMAG)  ? elf_size(bytes)
                               : bytes.starts_with(ARMAG) ? archive_size(bytes)
                                                          : fatbin_size(bytes);
    if (size <= bytes.size()) return {};
    return bad_input(fmt("{} is cut short: it has {} of at least {} bytes. Build or copy it again.",
                         binary.filename().string(), bytes.size(), size));
}

std::vector<std::string_view> fatbin_runs(std::string_view binary) {
    constexpr std::size_t run_bytes = 8U << 20U;
    const auto sections = binary.starts_with(ELFMAG) ? sections_of(binary) : std::vector<Section>();
    const auto code = std::ranges::find(sections, ".nv_fatbin", &Section::name);
    if (code == sections.end() || code->bytes.size() <= run_bytes) return {};
    std::vector<std::string_view> runs;
    for (std::string_view rest = code->bytes; !rest.empty();) {
        if (!rest.starts_with(fatbin_magic) || fatbin_size(rest) > rest.size() || fatbin_size(rest) == 0) return {};
        const std::string_view fatbin = rest.substr(0, fatbin_size(rest));
        if (!runs.empty() && runs.back().end() == fatbin.begin() && runs.back().size() + fatbin.size() <= run_bytes)
            runs.back() = {runs.back().begin(), fatbin.end()};
        else
            runs.push_back(fatbin);
        rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of('\0', fatbin.size())));  // and any padding
    }
    return runs;
}

}  // namespace spillway
