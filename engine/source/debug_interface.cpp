#include "engine/source/debug_interface.hpp"

#include <algorithm>
#include <bit>
#include <ranges>
#include <set>

#include "engine/base/text.hpp"
#include "engine/source/dwarf.hpp"
#include "engine/source/kernel_name.hpp"

namespace spillway {
namespace {

std::optional<Scalar> integer_scalar(std::size_t bytes, bool is_signed) {
    if (!std::has_single_bit(bytes) || bytes > 8) return std::nullopt;
    return static_cast<Scalar>(static_cast<int>(Scalar::i8) + (2 * std::countr_zero(bytes)) + (is_signed ? 0 : 1));
}

std::optional<Scalar> base_scalar(const dwarf::Entry& entry, std::size_t bytes) {
    constexpr std::uint64_t boolean = 2, floating = 4, signed_integer = 5, signed_char = 6;
    const auto encoding = entry.number(dwarf::Attribute::encoding).value_or(signed_integer);
    if (encoding == boolean) return Scalar::boolean;
    if (encoding != floating) return integer_scalar(bytes, encoding == signed_integer || encoding == signed_char);
    if (bytes == 2) return Scalar::f16;
    if (bytes == 4) return Scalar::f32;
    return bytes == 8 ? std::optional(Scalar::f64) : std::nullopt;
}

class TypeReader {
public:
    explicit TypeReader(const dwarf::Entries& entries) : entries_(entries) {}

    /// The type that `owner` has. `pointers` have been followed to reach it.
    Type type_of(const dwarf::Entry& owner, int depth = 0, int pointers = 0) {
        if (depth == 0) budget_ = most_types;
        const auto found = entries_.find(owner.number(dwarf::Attribute::type).value_or(0));
        if (found == entries_.end() || depth > 64 || --budget_ < 0) return {.name = "void"};
        const dwarf::Entry& entry = found->second;
        Type type{.name = entry.string(dwarf::Attribute::name),
                  .bytes = entry.number(dwarf::Attribute::byte_size).value_or(0)};
        switch (entry.tag) {
            case dwarf::Tag::base_type:
            case dwarf::Tag::enumeration_type: return as_scalar(type, base_scalar(entry, type.bytes));
            case dwarf::Tag::type_alias: return alias(type.name, type_of(entry, depth + 1, pointers));
            case dwarf::Tag::const_type: return constant(type_of(entry, depth + 1, pointers));
            case dwarf::Tag::volatile_type:
            case dwarf::Tag::restrict_type: return type_of(entry, depth + 1, pointers);
            case dwarf::Tag::pointer_type:
            case dwarf::Tag::reference_type:
                return pointer(is_followed(pointers) ? type_of(entry, depth + 1, pointers + 1) : Type{.name = "..."});
            case dwarf::Tag::array_type: return array(entry, type_of(entry, depth + 1, pointers));
            case dwarf::Tag::structure_type:
            case dwarf::Tag::class_type: return record(entry, type, depth + 1, pointers);
            default: return type;
        }
    }

private:
    static constexpr int most_types = 100'000;

    /// The limit on depth ends a list's cycle. Nested pointers get only a small part of the budget.
    [[nodiscard]] bool is_followed(int pointers) const {
        return pointers == 0 || (pointers < 3 && budget_ > most_types - 2'000);
    }

    static Type as_scalar(Type type, std::optional<Scalar> scalar) {
        if (!scalar || size_of(*scalar) != type.bytes) return type;
        type.kind = Type::Kind::scalar;
        type.scalar = *scalar;
        return type;
    }

    static Type alias(const std::string& name, Type type) {
        type.name = name;
        // These are integers to the compiler, but any value that we made up would be a bad handle.
        if (name.ends_with("TextureObject_t") || name.starts_with("CUtexObject")) type.kind = Type::Kind::texture;
        if (name.ends_with("SurfaceObject_t") || name.starts_with("CUsurfObject")) type.kind = Type::Kind::surface;
        return type;
    }

    static Type constant(Type type) {
        type.is_const = true;
        if (type.kind != Type::Kind::pointer) type.name.insert(0, "const ");
        return type;
    }

    static Type pointer(const Type& target) {
        return {.kind = Type::Kind::pointer, .name = target.name + "*", .bytes = 8, .members = {{.type = target}}};
    }

    [[nodiscard]] Type array(const dwarf::Entry& entry, const Type& element) const {
        Type type{
            .kind = Type::Kind::array, .name = element.name, .bytes = element.bytes, .is_const = element.is_const};
        for (const auto child : entry.children) {
            const dwarf::Entry& range = entries_.at(child);
            const auto bound = range.number(dwarf::Attribute::upper_bound);
            const auto count = range.number(dwarf::Attribute::count).value_or(bound ? *bound + 1 : 0);
            if (__builtin_mul_overflow(type.bytes, count, &type.bytes)) return {.name = type.name};
            type.name += fmt("[{}]", count);
        }
        type.members.push_back({.type = element});
        return type;
    }

    Type record(const dwarf::Entry& entry, Type type, int depth, int pointers) {
        if (type.name == "CUtensorMap_st") return {Type::Kind::tensor_map, type.name, type.bytes};
        if (type.name == "__half") return as_scalar(type, Scalar::f16);
        if (type.name == "__nv_bfloat16") return as_scalar(type, Scalar::bf16);
        for (const auto child : entry.children) {
            const dwarf::Entry& member = entries_.at(child);
            const auto offset = member.number(dwarf::Attribute::member_location);
            if (!offset) continue;
            if (member.number(dwarf::Attribute::bit_size)) return {.name = type.name, .bytes = type.bytes};
            std::string name = member.string(dwarf::Attribute::name);
            if (name.starts_with("__b_")) name.clear();             // a base class
            if (name.starts_with("__nv_no_debug_dummy")) continue;  // padding
            type.members.push_back({name, *offset, type_of(member, depth, pointers)});
            // Fills and arguments are written where the members lie.
            if (*offset > type.bytes || type.members.back().type.bytes > type.bytes - *offset)
                return {.name = type.name, .bytes = type.bytes};
        }
        type.kind = Type::Kind::record;
        return type;
    }

    const dwarf::Entries& entries_;
    int budget_ = 0;
};

Signature read_signature(const dwarf::Entries& entries, const dwarf::Entry& function, const std::string& symbol) {
    TypeReader reader(entries);
    Signature signature{.kernel = readable_signature(symbol)};
    for (const auto child : function.children) {
        const dwarf::Entry& parameter = entries.at(child);
        if (parameter.tag != dwarf::Tag::formal_parameter) continue;
        std::string name = parameter.string(dwarf::Attribute::name);
        // An unnamed parameter, or one of a pack whose members all have the same name.
        if (name.empty() || std::ranges::contains(signature.parameters, name, &Member::name))
            name = fmt("arg{}", signature.parameters.size());
        signature.parameters.push_back({.name = name, .type = reader.type_of(parameter)});
    }
    return signature;
}

struct Declarations {
    std::set<std::string, std::less<>> kernels;
    std::map<std::string, bool, std::less<>> variables;  // whether each has an initializer
};

Declarations declarations_in(std::string_view ptx) {
    Declarations found;
    for (const auto line : split(ptx, '\n')) {
        if (!line.starts_with('.')) continue;
        if (line.contains(".entry ")) {
            found.kernels.emplace(trim(before(after(line, ".entry "), "(")));
        } else if ((line.contains(".const ") || line.contains(".global ")) && !line.contains(".managed")) {
            const auto declarator = trim(line.substr(0, line.find_first_of("[=;")));
            found.variables.emplace(declarator.substr(declarator.rfind(' ') + 1), line.contains('='));
        }
    }
    return found;
}

}  // namespace

Result<Interface> read_interface(std::string_view debug_ptx) {
    SPILLWAY_LET(entries, dwarf::read_entries(debug_ptx));
    const Declarations declared = declarations_in(debug_ptx);
    constexpr std::uint64_t constant_space = 4, global_space = 5;
    Interface interface;
    for (const dwarf::Entry& entry : entries | std::views::values) {
        std::string symbol = entry.string(dwarf::Attribute::linkage_name);
        if (symbol.empty()) symbol = entry.string(dwarf::Attribute::name);
        const auto space = entry.number(dwarf::Attribute::address_class).value_or(0);
        if (entry.tag == dwarf::Tag::subprogram && declared.kernels.contains(symbol)) {
            interface.kernels.push_back(read_signature(entries, entry, symbol));
        } else if (entry.tag == dwarf::Tag::variable && declared.variables.contains(symbol) &&
                   (space == constant_space || space == global_space)) {
            interface.variables.push_back({readable_signature(symbol), symbol, TypeReader(entries).type_of(entry),
                                           space == constant_space, declared.variables.at(symbol)});
        }
    }
    return interface;
}

}  // namespace spillway
