#include "engine/binary/slow_paths.hpp"

#include <algorithm>
#include <bitset>
#include <map>

#include "engine/binary/machine_code.hpp"

namespace spillway {
namespace {

struct MachineInstruction {
    /// The lowest nine bits. The next three give the form of the operands.
    enum class Operation : std::uint16_t {
        dmul = 0x028,
        dadd = 0x029,
        dsetp = 0x02A,
        dfma = 0x02B,
        f2f_64 = 0x110,
        s2r = 0x119,
        call_relative = 0x144,
        bra = 0x147,
        exit = 0x14D,
        ld = 0x180,
        ldg = 0x181,
        st = 0x185,
        stg = 0x186,
        sts = 0x188,
        red = 0x18E,
        atomg = 0x1A8,
        s2ur = 0x1C3,
    };

    std::uint64_t low = 0;
    std::uint64_t high = 0;

    [[nodiscard]] unsigned bits(unsigned first, unsigned count) const {
        return static_cast<unsigned>((first < 64 ? low >> first : high >> (first - 64)) & ((1ULL << count) - 1));
    }
    [[nodiscard]] Operation operation() const { return static_cast<Operation>(bits(0, 9)); }
    [[nodiscard]] unsigned destination() const { return bits(16, 8); }

    [[nodiscard]] bool widens_float() const {
        constexpr unsigned single_format = 2;
        constexpr unsigned double_format = 3;
        return operation() == Operation::f2f_64 && bits(75, 2) == double_format && bits(84, 2) == single_format;
    }

    /// Where shared memory lies among the generic addresses: SR_SWINHI, or before sm_90 c[0x0][0x18].
    [[nodiscard]] bool reads_shared_window(int capability) const {
        constexpr unsigned swinhi = 0x2F;
        constexpr unsigned window_word = 0x18 / 4;
        if (capability >= 90)
            return (operation() == Operation::s2r || operation() == Operation::s2ur) && bits(72, 8) == swinhi;
        const bool has_constant = bits(8, 1) == 0 && (bits(9, 3) == 3 || bits(9, 3) == 5);
        return has_constant && (bits(40, 19) | 1U) == (window_word | 1U);
    }
};

/// Finds the global accesses of 4 bytes or less that, from one address register, cover a whole piece of 16 bytes.
class NarrowAccesses {
public:
    void add(const MachineInstruction& access) {
        constexpr unsigned widest_narrow_format = 4;
        constexpr unsigned whole_piece = 0xFFFF;
        const unsigned format = access.bits(73, 3);
        const unsigned offset = access.bits(40, 24);
        if (format > widest_narrow_format) return;
        Piece& piece = pieces_[access.bits(24, 8)][{access.operation(), access.bits(12, 4), offset / 16}];
        piece.bytes |= ((1U << (1U << (format / 2))) - 1) << (offset % 16);
        ++piece.accesses;
        if (piece.bytes == whole_piece) found_ += std::exchange(piece, {}).accesses;
    }

    void forget(unsigned address_register) { pieces_.erase(address_register); }
    void forget_all() { pieces_.clear(); }
    [[nodiscard]] int found() const { return found_; }

private:
    struct Piece {
        unsigned bytes = 0;  // a bit for each
        int accesses = 0;
    };

    std::map<unsigned, std::map<std::tuple<MachineInstruction::Operation, unsigned, unsigned>, Piece>>
        pieces_;  // by predicate too
    int found_ = 0;
};

}  // namespace

SlowPathCounts count_slow_paths(std::string_view code, const std::vector<std::uint64_t>& divisions, int capability) {
    using enum MachineInstruction::Operation;
    SlowPathCounts counts;
    NarrowAccesses narrow;
    bool widens = false;
    bool moves_doubles = false;
    std::bitset<256> holds_double;  // computed by the last instruction that wrote it
    bool addresses_shared = false;
    for (std::size_t at = 0; at < code.size(); at += instruction_bytes) {
        const auto instruction = read_at<MachineInstruction>(code, at);
        const auto operation = instruction.operation();
        widens |= instruction.widens_float();
        addresses_shared |= instruction.reads_shared_window(capability);
        if (operation >= dmul && operation <= dfma) ++counts[SlowPath::fp64];
        if (operation == ld || operation == st) ++counts[SlowPath::generic];
        if (operation == call_relative && std::ranges::contains(divisions, call_target(code, at, capability)))
            ++counts[SlowPath::div64];
        if (operation == bra || operation == exit) narrow.forget_all();
        if (operation == ldg || operation == stg) narrow.add(instruction);
        const bool is_fp64 = operation >= dmul && operation <= dfma && operation != dsetp;
        const bool is_store =
            operation == stg || operation == st || operation == sts || operation == red || operation == atomg;
        moves_doubles |= is_store && holds_double[instruction.bits(32, 8)];
        if (is_store || operation == dsetp) continue;
        narrow.forget(instruction.destination());
        holds_double[instruction.destination()] = is_fp64;
    }
    counts[SlowPath::narrow] = narrow.found();
    if (!widens || moves_doubles) counts[SlowPath::fp64] = 0;
    if (!addresses_shared) counts[SlowPath::generic] = 0;
    return counts;
}

SlowPathCounts for_signature(SlowPathCounts counts, std::string_view signature) {
    if (signature.contains("double")) counts[SlowPath::fp64] = 0;
    return counts;
}

}  // namespace spillway
