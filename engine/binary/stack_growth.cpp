#include "engine/binary/stack_growth.hpp"

#include <algorithm>
#include <set>

#include "engine/binary/machine_code.hpp"

namespace spillway {
namespace {

/// The lowest 12 bits of an instruction. The top three of them give the form of its operands.
enum class Opcode : std::uint16_t {
    iadd3 = 0x010,
    lea = 0x011,
    lop3 = 0x012,
    imad = 0x024,
    iadd = 0x035,
    viadd = 0x036,
    call_register = 0x344,
    stl = 0x387,
    call_absolute = 0x943,
    call_relative = 0x944,
};

/// The stack pointer is R1. A frame adds a constant to it, aligns it in place, and may copy it back at the end.
bool moves_stack_by_register(std::uint64_t word) {
    constexpr std::uint64_t stack_pointer = 1;
    constexpr std::uint64_t zero_register = 255;
    constexpr std::uint64_t immediate_form = 4;
    if (((word >> 16U) & 0xFFU) != stack_pointer) return false;
    const std::uint64_t first_source = (word >> 24U) & 0xFFU;
    switch (static_cast<Opcode>(word & 0x1FFU)) {
        case Opcode::iadd3:
        case Opcode::iadd:
        case Opcode::viadd: return ((word >> 9U) & 7U) != immediate_form;
        case Opcode::lea:
        case Opcode::imad: return first_source != zero_register;
        case Opcode::lop3: return first_source != stack_pointer;
        default: return false;
    }
}

/// What cannot be taken away, starting from the functions that call none, is in a cycle or leads to one.
bool has_cycle(const std::vector<std::set<std::size_t>>& calls) {
    std::vector<bool> ends(calls.size());
    for (bool has_changed = true; std::exchange(has_changed, false);)
        for (std::size_t i = 0; i < calls.size(); ++i)
            if (!ends[i] && std::ranges::all_of(calls[i], [&](std::size_t callee) -> bool { return ends[callee]; }))
                ends[i] = has_changed = true;
    return std::ranges::contains(ends, false);
}

}  // namespace

StackGrowth stack_growth_in(std::string_view code, const std::vector<std::uint64_t>& callees, int capability) {
    StackGrowth growth;
    std::vector<std::set<std::size_t>> calls(callees.size());
    for (std::size_t at = 0; at < code.size(); at += instruction_bytes) {
        const auto word = read_at<std::uint64_t>(code, at);
        const auto opcode = static_cast<Opcode>(word & 0xFFFU);
        growth.stores_locally |= opcode == Opcode::stl;
        growth.calls_other_section |= opcode == Opcode::call_absolute;
        growth.allocates |= moves_stack_by_register(word);
        if ((opcode != Opcode::call_relative && opcode != Opcode::call_register) || callees.empty() ||
            at < callees.front())
            continue;
        growth.recurses |= opcode == Opcode::call_register;  // the pointer may lead back to it
        const std::uint64_t target = call_target(code, at, capability);
        if (const auto callee = std::ranges::lower_bound(callees, target);
            opcode == Opcode::call_relative && callee != callees.end() && *callee == target)
            calls[std::ranges::upper_bound(callees, at) - callees.begin() - 1].insert(callee - callees.begin());
    }
    growth.recurses |= has_cycle(calls);
    return growth;
}

}  // namespace spillway
