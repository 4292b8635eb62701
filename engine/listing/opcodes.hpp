#pragma once

#include <string>
#include <string_view>

namespace spillway {

/// What a SASS instruction does, and what its modifiers add: "LDS: loads from shared memory. .128: ...".
/// Empty for an opcode that is not in the table.
[[nodiscard]] std::string explain_opcode(std::string_view instruction);

}  // namespace spillway
