#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace spillway {

/// A parameter or a variable, as PTX declares it.
struct PtxDeclaration {
    std::string name;
    std::string type;                  // "u32", "b8"
    std::optional<std::size_t> count;  // of an array
    bool is_pointer = false;           // by its .ptr attribute
    bool is_constant = false;
    bool has_initializer = false;

    [[nodiscard]] std::size_t bytes() const;
};

/// Reads ".param .align 8 .b8 name[16]" and the like.
[[nodiscard]] PtxDeclaration read_declaration(std::string_view text);

/// 4 for "f32" or "f16x2"; 0 for what is not a type.
[[nodiscard]] std::size_t ptx_type_bytes(std::string_view type);

}  // namespace spillway
