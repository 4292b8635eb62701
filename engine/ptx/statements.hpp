#pragma once

#include <string_view>
#include <vector>

namespace spillway {

enum class LineKind { instruction, label, directive };

/// One statement of PTX. Its parts are views of the text that was read, which must outlive it.
struct Statement {
    LineKind kind = LineKind::instruction;
    std::string_view text;    // all of it, without its semicolon or colon
    int ptx_line = 0;         // where it starts
    std::string_view guard;   // "%p1" or "!%p1"; empty if it always runs
    std::string_view opcode;  // "ld.global.f32"
    std::vector<std::string_view> operands;

    /// "ld".
    [[nodiscard]] std::string_view name() const;
    /// Whether the opcode has this word after a dot. "shared" also finds "shared::cta".
    [[nodiscard]] bool has(std::string_view modifier) const;
    /// Empty if there are too few.
    [[nodiscard]] std::string_view operand(std::size_t index) const;
    /// What stands in the square brackets of the first operand that has them, after skipping `skip` such operands.
    [[nodiscard]] std::string_view address(int skip = 0) const;
};

/// Reads the inside of a function. Unlike a listing it does not go by lines, as inline assembly puts several
/// statements on one and a call spreads over many. Any text is accepted.
[[nodiscard]] std::vector<Statement> parse_statements(std::string_view body, int first_line = 1);

/// The registers, variables and labels that an operand names.
[[nodiscard]] std::vector<std::string_view> names_in(std::string_view operand);

}  // namespace spillway
