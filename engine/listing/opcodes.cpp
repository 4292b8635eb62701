#include "engine/listing/opcodes.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "engine/listing/instruction.hpp"

namespace spillway {
namespace {

struct Meaning {
    std::string_view names;  // with blanks between
    std::string_view text;
};

constexpr auto opcodes = std::to_array<Meaning>({
    {"FFMA", "Multiplies two floats and adds a third, rounding once. Two FLOP."},
    {"FADD", "Adds two floats."},
    {"FMUL", "Multiplies two floats."},
    {"FFMA2 FADD2 FMUL2", "Float arithmetic on two pairs of operands at once."},
    {"FMNMX", "The lesser of two floats if its predicate is true, and else the greater."},
    {"FSETP", "Compares two floats and sets a predicate."},
    {"FSET", "Compares two floats and writes the answer to a register."},
    {"FSEL SEL", "Picks one of two values by a predicate, with no branch."},
    {"FCHK", "Checks whether a division needs its slow, exact path."},
    {"FRND", "Rounds a floating-point number to a whole one."},
    {"MUFU", "A quick, approximate function from the special-function unit, which is narrower than the float units."},
    {"DFMA",
     "Multiplies two doubles and adds a third. Each takes a pair of registers, and most GPUs have few double units."},
    {"DADD", "Adds two doubles, each in a pair of registers."},
    {"DMUL", "Multiplies two doubles, each in a pair of registers."},
    {"DSETP", "Compares two doubles and sets a predicate."},
    {"HFMA2",
     "Multiplies and adds pairs of halves. With zeros for factors, it is a way to put a constant in a register."},
    {"HADD2", "Adds pairs of halves. It also widens a half to a float."},
    {"HMUL2", "Multiplies pairs of halves."},
    {"HSETP2 HSET2 HMNMX2", "Compares pairs of halves."},
    {"HMMA IMMA DMMA BMMA QMMA",
     "The warp multiplies small matrices on the tensor cores and adds the product to a third."},
    {"HGMMA IGMMA QGMMA", "Four warps start a matrix product on the tensor cores, and go on while it runs."},
    {"WARPGROUP", "Orders or awaits the matrix products of a group of four warps."},
    {"IMAD",
     "Multiplies two integers and adds a third. Also stands in for moves, adds and shifts, to spread work over the "
     "units."},
    {"IADD3", "Adds three integers. With RZ, the zero register, it adds two."},
    {"IADD VIADD", "Adds two integers."},
    {"LEA", "Shifts an integer left and adds another: usually an index into an address."},
    {"LOP3", "Any bitwise function of three values, given by its 8-bit truth table: and, or, xor and their mixes."},
    {"PLOP3", "Any logical function of three predicates."},
    {"SHF", "Shifts, with bits coming in from a second register; so it also rotates and shifts 64-bit values."},
    {"ISETP", "Compares two integers and sets a predicate."},
    {"IMNMX VIMNMX VIMNMX3", "The least or the greatest of its integers."},
    {"VIADDMNMX", "Adds two integers, then takes the lesser or greater of the sum and a third."},
    {"IABS", "An integer without its sign."},
    {"IDP", "A dot product of bytes or shorts, added to an integer."},
    {"POPC", "Counts the bits that are set."},
    {"FLO", "Finds the highest bit that is set."},
    {"BREV", "Reverses the order of the bits."},
    {"BMSK SGXT", "Makes a mask of bits, or extends a field of bits to a whole register."},
    {"PRMT", "Picks any four of the eight bytes of two registers."},
    {"I2F I2FP", "Converts an integer to floating point. Integer division starts with one."},
    {"F2I F2IP", "Converts floating point to an integer."},
    {"F2F F2FP", "Converts between floating-point sizes. One to F64 in float code means a double by accident."},
    {"MOV", "Copies a register or a constant."},
    {"S2R S2UR", "Reads a special register, such as threadIdx (SR_TID) or blockIdx (SR_CTAID)."},
    {"CS2R", "Reads a special register quickly. From SRZ it clears a pair of registers."},
    {"R2UR", "Copies a value that all lanes share to a uniform register."},
    {"P2R R2P", "Packs predicates into a register, or unpacks them."},
    {"LDG", "Loads from global memory. The warp's addresses are served in sectors of 32 bytes."},
    {"STG", "Stores to global memory."},
    {"LDS", "Loads from shared memory. Lanes that want different words of one bank take turns."},
    {"STS", "Stores to shared memory. Lanes that write different words of one bank take turns."},
    {"LDL", "Loads from the thread's local memory, which is global memory behind the caches."},
    {"STL", "Stores to the thread's local memory, which is global memory behind the caches."},
    {"LDC LDCU",
     "Loads from a constant bank. Bank 0 has the kernel's parameters, and bank 3 the __constant__ variables."},
    {"LD ST", "Loads or stores through a pointer whose kind of memory the compiler could not tell."},
    {"LDSM STSM", "The warp moves matrix tiles between shared memory and the layout that the tensor cores want."},
    {"LDGSTS", "Copies from global to shared memory in the background, using no register for the data."},
    {"UTMALDG UTMASTG UBLKCP", "Has the copy engine move a whole tile between global and shared memory."},
    {"LDGDEPBAR DEPBAR", "Groups background operations, or waits until few enough of them are unfinished."},
    {"ATOMG ATOM", "Changes a value in memory in one indivisible step, and returns the old one."},
    {"ATOMS", "Changes a value in shared memory in one indivisible step."},
    {"RED REDG", "An atomic change whose old value is not wanted, so nothing waits for it."},
    {"MEMBAR FENCE ERRBAR", "Makes earlier memory accesses visible before later ones."},
    {"CCTL", "Invalidates or prefetches cache lines."},
    {"TEX TLD TLD4", "Reads through the texture unit."},
    {"SHFL", "Each lane reads a register of another lane of its warp."},
    {"VOTE VOTEU", "Combines a predicate over the warp: any, all, or a mask of the lanes."},
    {"MATCH", "Finds the lanes that hold the same value."},
    {"REDUX", "Reduces an integer over the warp in one instruction."},
    {"BAR", "Waits for the block's other warps: __syncthreads()."},
    {"WARPSYNC", "Waits for the named lanes of the warp."},
    {"SYNCS", "Arrives at or waits on a barrier that lives in shared memory."},
    {"BRA", "Branches. If only some lanes take it, the warp runs both ways in turn."},
    {"BRX BRXU JMP", "Branches to an address from a table or a register, as for a switch."},
    {"BSSY", "Notes where lanes that are about to part will meet again."},
    {"BSYNC", "Waits for the lanes that parted after the matching BSSY."},
    {"BREAK", "Takes lanes out of a meeting that BSSY arranged."},
    {"BMOV", "Saves or restores a record of where lanes will meet."},
    {"CALL", "Calls a function that was not inlined, or the slow path of a division or a root."},
    {"LEPC", "Puts a code address in a register, usually for a call to return to."},
    {"RET", "Returns from a function."},
    {"EXIT", "Ends the thread."},
    {"BPT", "Traps, as for a failed assertion."},
    {"YIELD", "Lets lanes that wait on another path run."},
    {"NANOSLEEP", "Puts the thread to sleep for a while."},
    {"NOP", "Does nothing. Those at the end only pad the code."},
});

constexpr auto modifiers = std::to_array<Meaning>({
    {"64", "two registers at once"},
    {"128", "four registers at once"},
    {"WIDE", "a 64-bit result, as for an address"},
    {"HI", "the upper half of the result"},
    {"X", "with the carry of an earlier add"},
    {"MOV", "only a copy"},
    {"SHL", "only a shift to the left"},
    {"IADD", "only an add"},
    {"FTZ", "the tiniest numbers count as zero"},
    {"CONSTANT", "the data does not change during the kernel"},
    {"LU", "the last use, so the cache may drop it"},
    {"RCP RCP64H", "1 / x"},
    {"RSQ RSQ64H", "1 / sqrt(x)"},
    {"EX2", "2 to the power x"},
    {"LG2", "the logarithm to base 2"},
});

std::string_view look_up(std::span<const Meaning> table, std::string_view name) {
    const auto found = std::ranges::find_if(
        table, [&](const Meaning& entry) { return std::ranges::contains(split(entry.names, ' '), name); });
    return found == table.end() ? "" : found->text;
}

}  // namespace

std::string explain_opcode(std::string_view instruction) {
    const auto mnemonic = mnemonic_of(instruction);
    std::string meaning(look_up(opcodes, mnemonic));
    if (is_call_of_label(instruction)) meaning = "Jumps to a label, as a branch does. No function is called.";
    if (meaning.empty() && mnemonic.starts_with('U') && !look_up(opcodes, mnemonic.substr(1)).empty())
        meaning = fmt("{} Done once for the warp, in uniform registers (UR), which no cap counts.",
                      look_up(opcodes, mnemonic.substr(1)));
    if (meaning.empty()) return {};

    std::vector<std::string> lines{fmt("{}: {}", mnemonic, meaning)};
    for (const auto name : split(after(opcode_of(instruction), "."), '.'))
        if (const auto text = look_up(modifiers, name); !text.empty()) lines.push_back(fmt(".{}: {}", name, text));
    if (const auto guard = before(instruction, " "); is_predicated(instruction))
        lines.push_back(fmt("{}: only in lanes where {} is {}", guard, guard.substr(guard.contains('!') ? 2 : 1),
                            guard.contains('!') ? "false" : "true"));
    return join(lines, "\n");
}

}  // namespace spillway
