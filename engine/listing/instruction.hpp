#pragma once

#include <string_view>

#include "engine/base/text.hpp"

namespace spillway {

/// The parts of one PTX or SASS instruction's text.

[[nodiscard]] inline bool is_predicated(std::string_view instruction) {
    return instruction.starts_with('@');
}

/// "LDS.128" or "ld.shared.f32".
[[nodiscard]] inline std::string_view opcode_of(std::string_view instruction) {
    const auto rest = is_predicated(instruction) ? trim(after(instruction, " ")) : instruction;
    return rest.substr(0, rest.find_first_of(" ;"));
}

/// "LDS" or "ld".
[[nodiscard]] inline std::string_view mnemonic_of(std::string_view instruction) {
    return before(opcode_of(instruction), ".");
}

/// On sm_80 to sm_89, a long loop can be left by "@P0 CALL.REL.NOINC `(.L_x_1)", which calls no function.
[[nodiscard]] inline bool is_call_of_label(std::string_view instruction) {
    return mnemonic_of(instruction) == "CALL" && trim(after(instruction, opcode_of(instruction))).starts_with("`(.L_");
}

/// Whether the SASS instruction can go on elsewhere than at the next.
[[nodiscard]] inline bool is_jump(std::string_view instruction) {
    const auto mnemonic = mnemonic_of(instruction);
    return mnemonic == "BRA" || mnemonic.starts_with("BRX") || mnemonic == "JMP" || mnemonic == "CALL" ||
           mnemonic == "RET" || mnemonic == "EXIT";
}

}  // namespace spillway
