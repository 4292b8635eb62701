#include "engine/source/dwarf.hpp"

#include "engine/base/text.hpp"

namespace spillway::dwarf {
namespace {

enum class Form : std::uint64_t {
    address = 0x01,
    block2 = 0x03,
    block4 = 0x04,
    data2 = 0x05,
    data4 = 0x06,
    data8 = 0x07,
    string = 0x08,
    block = 0x09,
    block1 = 0x0A,
    data1 = 0x0B,
    flag = 0x0C,
    signed_data = 0x0D,
    unsigned_data = 0x0F,
    global_reference = 0x10,
    reference4 = 0x13,
    section_offset = 0x17,
    flag_present = 0x19,
};

/// Reads past the end give zeros, which end every loop over DWARF.
class Cursor {
public:
    explicit Cursor(std::string_view bytes) : bytes_(bytes) {}
    [[nodiscard]] std::size_t offset() const { return offset_; }
    [[nodiscard]] bool at_end() const { return offset_ >= bytes_.size(); }

    std::string_view take(std::uint64_t size) {
        const auto part = bytes_.substr(offset_, size);
        offset_ += part.size();
        return part;
    }
    std::uint64_t fixed(std::size_t size) {
        std::uint64_t value = 0;
        unsigned shift = 0;
        for (const char byte : take(size)) value |= std::uint64_t{static_cast<unsigned char>(byte)} << (8 * shift++);
        return value;
    }
    std::uint64_t leb128() {
        std::uint64_t value = 0;
        for (unsigned shift = 0;; shift += 7) {
            const auto byte = fixed(1);
            if (shift < 64) value |= (byte & 0x7FU) << shift;
            if (byte < 0x80) return value;
        }
    }
    std::string string() {
        std::string text(take(bytes_.substr(offset_).find('\0')));
        take(1);
        return text;
    }

private:
    std::string_view bytes_;
    std::size_t offset_ = 0;
};

struct Abbreviation {
    Tag tag{};
    bool has_children = false;
    std::vector<std::pair<Attribute, Form>> attributes;
};

std::map<std::uint64_t, Abbreviation> read_abbreviations(std::string_view bytes) {
    std::map<std::uint64_t, Abbreviation> table;
    Cursor cursor(bytes);
    while (const auto code = cursor.leb128()) {
        Abbreviation& entry = table[code];
        entry.tag = static_cast<Tag>(cursor.leb128());
        entry.has_children = cursor.fixed(1) != 0;
        while (const auto attribute = cursor.leb128())
            entry.attributes.emplace_back(static_cast<Attribute>(attribute), static_cast<Form>(cursor.leb128()));
        cursor.leb128();
    }
    return table;
}

/// The only expression that matters is a member's offset, written as "add this constant".
std::optional<std::uint64_t> added_constant(std::string_view expression) {
    Cursor cursor(expression);
    if (cursor.fixed(1) != 0x23) return 0;
    return cursor.leb128();
}

std::optional<std::uint64_t> read_number(Cursor& cursor, Form form, std::uint64_t unit_start) {
    switch (form) {
        case Form::flag_present: return 1;
        case Form::flag:
        case Form::data1: return cursor.fixed(1);
        case Form::data2: return cursor.fixed(2);
        case Form::section_offset:
        case Form::data4: return cursor.fixed(4);
        case Form::address:
        case Form::global_reference:
        case Form::data8: return cursor.fixed(8);
        case Form::signed_data:
        case Form::unsigned_data: return cursor.leb128();
        case Form::reference4: return unit_start + cursor.fixed(4);
        case Form::block1: return added_constant(cursor.take(cursor.fixed(1)));
        case Form::block2: return added_constant(cursor.take(cursor.fixed(2)));
        case Form::block4: return added_constant(cursor.take(cursor.fixed(4)));
        case Form::block: return added_constant(cursor.take(cursor.leb128()));
        default: return std::nullopt;
    }
}

std::unexpected<Error> unreadable(std::string_view what) {
    return fail(ErrorKind::failed, fmt("The compiler's debug information has {} that Spillway cannot read. "
                                       "Try another toolkit with --toolkit.",
                                       what));
}

}  // namespace

std::optional<std::uint64_t> Entry::number(Attribute attribute) const {
    const auto found = numbers.find(attribute);
    return found == numbers.end() ? std::nullopt : std::optional(found->second);
}

std::string Entry::string(Attribute attribute) const {
    const auto found = strings.find(attribute);
    return found == strings.end() ? "" : found->second;
}

std::string section_bytes(std::string_view ptx, std::string_view name) {
    std::string bytes;
    for (const auto raw : split(before(after(ptx, fmt(".section\t{}", name)), "}"), '\n')) {
        const auto line = trim(before(raw, "//"));
        const int size = line.starts_with(".b") ? leading_integer(line.substr(2)).value_or(0) / 8 : 0;
        if (size < 1 || size > 8) continue;
        for (const auto operand : split(after(line, " "), ',')) {
            auto value = to_integer<std::uint64_t>(trim(operand))
                             .value_or(static_cast<std::uint64_t>(to_integer<std::int64_t>(trim(operand)).value_or(0)));
            for (int i = 0; i < size; ++i, value >>= 8U) bytes += static_cast<char>(value & 0xFFU);
        }
    }
    return bytes;
}

Result<Entries> read_entries(std::string_view ptx) {
    const auto abbreviations = read_abbreviations(section_bytes(ptx, ".debug_abbrev"));
    const std::string info = section_bytes(ptx, ".debug_info");
    Entries entries;
    std::vector<Entry*> parents;
    std::uint64_t unit_start = 0;
    std::uint64_t unit_end = 0;
    for (Cursor cursor(info); !cursor.at_end();) {
        const std::uint64_t offset = cursor.offset();
        if (offset >= unit_end) {
            unit_start = offset;
            unit_end = offset + 4 + cursor.fixed(4);
            if (cursor.fixed(2) > 4) return unreadable("a version");
            cursor.take(5);  // where the abbreviations are, and the size of an address
            parents.clear();
            continue;
        }
        const auto code = cursor.leb128();
        if (code == 0) {
            if (!parents.empty()) parents.pop_back();
            continue;
        }
        const auto abbreviation = abbreviations.find(code);
        if (abbreviation == abbreviations.end()) return unreadable("an entry");
        Entry& entry = entries[offset];
        entry.tag = abbreviation->second.tag;
        for (const auto& [attribute, form] : abbreviation->second.attributes) {
            if (form == Form::string)
                entry.strings[attribute] = cursor.string();
            else if (const auto number = read_number(cursor, form, unit_start))
                entry.numbers[attribute] = *number;
            else
                return unreadable("a form");
        }
        if (!parents.empty()) parents.back()->children.push_back(offset);
        if (abbreviation->second.has_children) parents.push_back(&entry);
    }
    return entries;
}

}  // namespace spillway::dwarf
