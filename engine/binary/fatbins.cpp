#include "engine/binary/fatbins.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <ar.h>

#include "engine/base/text.hpp"
#include "engine/binary/binary_format.hpp"
#include "engine/compile/cubin_sections.hpp"

namespace spillway {
namespace {

/// How each cubin, PTX or LTO code in a fatbin starts.
struct EntryHeader {
    enum class Kind : std::uint16_t { none = 0, ptx = 1, cubin = 2, lto = 8 } kind;
    std::uint16_t version;
    std::uint32_t header_bytes;
    std::uint64_t code_bytes;
    std::uint32_t compressed_bytes;
    std::uint32_t options_offset;
    std::uint32_t code_version;
    std::uint32_t capability;
    std::uint64_t name;
    std::uint64_t flags;
};

/// False if the entries do not add up.
bool read_entries(std::string_view entries, Fatbin& fatbin) {
    constexpr std::uint64_t is_architecture_specific = 1U << 20U;
    while (entries.size() >= sizeof(EntryHeader)) {
        const auto header = read_at<EntryHeader>(entries, 0);
        if (header.header_bytes < sizeof header || header.header_bytes > entries.size() ||
            header.code_bytes > entries.size() - header.header_bytes)
            return false;
        const Arch arch{static_cast<int>(header.capability), (header.flags & is_architecture_specific) != 0 ? "a" : ""};
        if (header.kind == EntryHeader::Kind::cubin) fatbin.cubins.push_back(arch);
        if (header.kind == EntryHeader::Kind::ptx) fatbin.ptx.push_back(arch);
        if (header.kind == EntryHeader::Kind::lto) fatbin.lto.push_back(arch);
        entries.remove_prefix(header.header_bytes + header.code_bytes);
    }
    return true;
}

class DeviceCodeFinder {
public:
    explicit DeviceCodeFinder(std::string_view binary) : binary_(binary) {}

    DeviceCode find() {
        if (binary_.starts_with(ARMAG))
            read_archive();
        else
            read_member(binary_, "");
        for (const auto& [index, id] : relocatable_ids_)
            found_.fatbins[index].is_linked_in_archive = linked_ids_.contains(id);
        return std::move(found_);
    }

private:
    void read_archive() {
        std::string_view long_names;
        for (std::size_t at = SARMAG; at + sizeof(ar_hdr) <= binary_.size(); at += at % 2) {
            const auto name = trim(slice(binary_, at, sizeof ar_hdr::ar_name));
            const auto size = trim(slice(binary_, at + offsetof(ar_hdr, ar_size), sizeof ar_hdr::ar_size));
            const auto bytes = slice(binary_, at + sizeof(ar_hdr), to_integer<std::size_t>(size).value_or(0));
            at += sizeof(ar_hdr) + bytes.size();
            const auto name_offset = name.starts_with('/') ? to_integer<std::size_t>(name.substr(1)) : std::nullopt;
            if (name == "//") long_names = bytes;
            if (name_offset || !name.starts_with('/'))
                read_member(bytes,
                            std::string(before(name_offset ? slice(long_names, *name_offset, 4096) : name, "/")));
        }
    }

    void read_member(std::string_view bytes, const std::string& member) {
        if (bytes.starts_with(fatbin_magic)) return read_fatbins(bytes, {member});
        if (bytes.starts_with(bitcode_magic) || bytes.starts_with(ARMAG)) found_.unreadable.push_back(member);
        if (!bytes.starts_with(ELFMAG)) return;
        const auto sections = sections_of(bytes);
        const auto named = [&](std::string_view name) { return std::ranges::find(sections, name, &Section::name); };
        const auto linked = named(".nv_fatbin");
        const auto relocatable = named("__nv_relfatbin");
        const bool is_object = read_at<Elf64_Ehdr>(bytes, 0).e_type == ET_REL;
        if (linked != sections.end()) {
            read_fatbins(linked->bytes, {member});
            constexpr std::string_view registration = "__cudaRegisterLinkedBinary";
            if (!member.empty())
                for (const auto& [name, entry] : symbols_of(bytes))
                    if (name.starts_with(registration) && entry.st_shndx != SHN_UNDEF)
                        linked_ids_.insert(name.substr(registration.size()));
        } else if (relocatable != sections.end()) {
            if (const auto ids = module_ids(bytes); ids.size() == 1)
                relocatable_ids_[found_.fatbins.size()] = ids.front();
            read_fatbins(relocatable->bytes, {.member = member, .is_relocatable = true});
            if (!relocatable_ids_.empty() && relocatable_ids_.rbegin()->first == found_.fatbins.size())
                relocatable_ids_.erase(found_.fatbins.size());
        } else if (named(".llvm.offloading") != sections.end() && is_object) {
            found_.unreadable.push_back(member);
        }
    }

    void read_fatbins(std::string_view rest, const Fatbin& common) {
        constexpr std::size_t header_bytes = 16;
        while (!rest.empty()) {
            Fatbin fatbin = common;
            fatbin.offset = rest.data() - binary_.data();
            fatbin.size = fatbin_size(rest);
            if (!rest.starts_with(fatbin_magic) || fatbin.size > rest.size() || fatbin.size < header_bytes ||
                !read_entries(rest.substr(header_bytes, fatbin.size - header_bytes), fatbin)) {
                found_.unreadable.push_back(common.member);
                return;
            }
            rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of('\0', fatbin.size)));  // and any padding
            found_.fatbins.push_back(std::move(fatbin));
        }
    }

    std::string_view binary_;
    DeviceCode found_;
    std::map<std::size_t, std::string_view> relocatable_ids_;  // by fatbin
    std::set<std::string_view> linked_ids_;
};

}  // namespace

DeviceCode find_device_code(std::string_view binary) {
    return DeviceCodeFinder(binary).find();
}

std::vector<std::string_view> module_ids(std::string_view elf) {
    const auto sections = elf.starts_with(ELFMAG) ? sections_of(elf) : std::vector<Section>();
    const auto section = std::ranges::find(sections, "__nv_module_id", &Section::name);
    std::vector<std::string_view> ids;
    if (section == sections.end()) return ids;
    for (const auto entry : split(section->bytes, '\0'))
        if (!entry.empty()) ids.push_back(entry);
    return ids;
}

}  // namespace spillway
