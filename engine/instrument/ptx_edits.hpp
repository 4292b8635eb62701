#pragma once

#include <set>

#include "engine/instrument/kernel_code.hpp"

/// What the copies of a kernel share that count it, or check it.
namespace spillway {

struct PtxEdit {
    std::string_view replaced;  // a view of the PTX; an empty one marks a place
    std::string text;
};

[[nodiscard]] std::string apply_edits(std::string_view ptx, std::vector<PtxEdit> edits);

/// Where a module's own variables and functions can be put in front of the build's. Null if it is no PTX.
[[nodiscard]] std::string_view start_of_declarations(std::string_view ptx);

/// Holds the kernel with this head to `registers`, in place of its own bounds.
void replace_bounds(std::string_view head, int registers, std::vector<PtxEdit>& edits);

/// A copy has other registers than the kernel, so waiting to be given more might never end. This takes the place of
/// such an instruction.
inline constexpr const char* in_place_of_setmaxnreg = "mov.b32 %spw_word, 0";

/// The registers that a function declares. Inline assembly may name them as it likes.
class DeclaredRegisters {
public:
    DeclaredRegisters() = default;
    explicit DeclaredRegisters(const FunctionCode& function);

    /// Whether it starts with a register, and not with a variable's name.
    [[nodiscard]] bool are_base_of(std::string_view address) const;
    [[nodiscard]] bool is_predicate(std::string_view name) const;

private:
    std::set<std::string_view> registers_;
    std::set<std::string_view> predicates_;
};

}  // namespace spillway
