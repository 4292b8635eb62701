#include "engine/ptx/declaration.hpp"

#include "engine/base/text.hpp"

namespace spillway {

std::size_t ptx_type_bytes(std::string_view type) {
    if (type.size() < 2 || !std::string_view("bsuf").contains(type[0])) return 0;
    const auto bits = to_integer<std::uint8_t>(before(type.substr(type.starts_with("bf") ? 2 : 1), "x"));
    return std::size_t{bits.value_or(0)} / 8 * (type.ends_with("x2") ? 2 : 1);
}

std::size_t PtxDeclaration::bytes() const {
    return ptx_type_bytes(type) * count.value_or(1);
}

PtxDeclaration read_declaration(std::string_view text) {
    const std::string_view declarator = text.substr(0, text.find_first_of("=;"));
    const std::string_view words = trim(before(declarator, "["));
    const std::size_t name = words.rfind(' ') + 1;
    PtxDeclaration declared{.name = std::string(words.substr(name)), .has_initializer = text.contains('=')};
    for (const auto part : split(words.substr(0, name), '.')) {
        const auto word = trim(part);
        if (ptx_type_bytes(word) > 0) declared.type = word;
        if (word == "v2" || word == "v4") declared.count = word == "v2" ? 2 : 4;
        declared.is_pointer |= word == "ptr";
        declared.is_constant |= word == "const";
    }
    for (auto rest = after(declarator, "["); !rest.empty(); rest = after(rest, "["))
        declared.count = declared.count.value_or(1) * leading_integer(rest).value_or(0);
    return declared;
}

}  // namespace spillway
