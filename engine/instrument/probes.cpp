#include "engine/instrument/probes.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>

#include "engine/base/text.hpp"

namespace spillway::probes {
namespace {

// In both functions a lane stands for a value if no lower lane has the same, so a ballot counts distinct values.
constexpr std::string_view function_start = R"ptx(
{
    .reg .pred on, first, p, q;
    .reg .b32 warp, active, lower, same, addresses, cost, least, t;
    .reg .b64 wide;
    activemask.b32 warp;
    setp.ne.u32 on, chosen, 0;
    vote.sync.ballot.b32 active, on, warp;
    mov.u32 lower, %lanemask_lt;
    and.b32 lower, lower, active;
    shr.u64 wide, address, shift;
    match.any.sync.b64 same, wide, warp;
    and.b32 t, same, lower;
    setp.eq.and.u32 first, t, 0, on;
    vote.sync.ballot.b32 addresses, first, warp;
    popc.b32 addresses, addresses;
)ptx";

constexpr std::string_view sectors = R"ptx(
    shr.u64 wide, address, 5;
    match.any.sync.b64 t, wide, warp;
    and.b32 t, t, lower;
    setp.eq.and.u32 p, t, 0, on;
    vote.sync.ballot.b32 cost, p, warp;
    popc.b32 cost, cost;
    shl.b32 least, addresses, shift;
    add.u32 least, least, 31;
    shr.u32 least, least, 5;
)ptx";

// A warp is served in groups of lanes that ask for 128 bytes between them. A load's groups are twice as large if
// every lane shares its address with its neighbour, or every lane with the next but one. Each group takes as many
// passes as its busiest bank has distinct words, and the least is one for each of the smaller groups.
constexpr std::string_view bank_passes = R"ptx(
    .reg .b32 lane, size, bank, earlier, firsts;
    mov.u32 lane, %laneid;
    shr.u32 size, 128, shift;
    cvt.u32.u64 bank, wide;
    sub.u32 t, size, 1;
    and.b32 bank, bank, t;

    neg.s32 t, size;
    and.b32 t, lane, t;
    shr.u32 t, lower, t;
    setp.eq.and.u32 p, t, 0, on;
    vote.sync.ballot.b32 least, p, warp;
    popc.b32 least, least;

    not.b32 firsts, active;
    or.b32 firsts, firsts, same;
    xor.b32 t, lane, 1;
    bfe.u32 t, firsts, t, 1;
    setp.ne.or.u32 p, t, 0, !on;
    vote.sync.all.pred p, p, warp;
    xor.b32 t, lane, 2;
    bfe.u32 t, firsts, t, 1;
    setp.ne.or.u32 q, t, 0, !on;
    vote.sync.all.pred q, q, warp;
    or.pred p, p, q;
    @p shl.b32 size, size, pairs_share;

    neg.s32 t, size;
    and.b32 t, lane, t;
    shl.b32 t, -1, t;
    and.b32 earlier, lower, t;
    and.b32 t, same, earlier;
    setp.eq.and.u32 first, t, 0, on;
    vote.sync.ballot.b32 firsts, first, warp;
    and.b32 earlier, earlier, firsts;
    match.any.sync.b32 t, bank, warp;
    and.b32 t, t, earlier;
    popc.b32 t, t;
    match.any.sync.b32 t, t, warp;
    and.b32 t, t, earlier;
    setp.eq.and.u32 p, t, 0, first;
    vote.sync.ballot.b32 cost, p, warp;
    popc.b32 cost, cost;
    min.u32 least, least, cost;
)ptx";

constexpr std::string_view function_end = R"ptx(
    setp.eq.and.u32 p, lower, 0, on;
    @p red.global.add.u64 [counter], 1;
    cvt.u64.u32 wide, addresses;
    @p red.global.add.u64 [counter+8], wide;
    cvt.u64.u32 wide, cost;
    @p red.global.add.u64 [counter+16], wide;
    cvt.u64.u32 wide, least;
    @p red.global.add.u64 [counter+24], wide;
    ret;
}
)ptx";
static_assert(offsetof(Counter, lanes) == 8 && offsetof(Counter, cost) == 16 && offsetof(Counter, least) == 24);

std::string define(std::string_view name, std::string_view middle) {
    return fmt(
        ".func {}(.reg .b64 counter, .reg .b64 address, .reg .b32 shift, .reg .b32 chosen, .reg .b32 pairs_share)"
        "{}{}{}",
        name, function_start, middle, function_end);
}

std::string call(std::string_view name, std::size_t counter, int bytes, bool pairs_share) {
    return fmt(
        "add.u64 %spw_wide, %spw_table, {}; selp.u32 %spw_mask, 1, 0, %spw_on; "
        "call {}, (%spw_wide, %spw_address, {}, %spw_mask, {:d});\n",
        counter * sizeof(Counter), name, std::countr_zero(std::bit_ceil(static_cast<unsigned>(bytes))), pairs_share);
}

/// The lowest lane of %spw_mask adds for all of them.
std::string add_lanes(std::size_t counter, ProfileLevel level, std::string_view find_leader) {
    const std::size_t offset = counter * sizeof(Counter);
    std::string text =
        fmt("popc.b32 %spw_word, %spw_mask; cvt.u64.u32 %spw_wide, %spw_word; mov.u32 %spw_word, %lanemask_lt; "
            "and.b32 %spw_word, %spw_word, %spw_mask; {}; @%spw_p red.global.add.u64 [%spw_table+{}], %spw_wide;\n",
            find_leader, offset + offsetof(Counter, lanes));
    if (level == ProfileLevel::lines) text += fmt("@%spw_p red.global.add.u64 [%spw_table+{}], 1;\n", offset);
    return text;
}

}  // namespace

std::string module_head(const CounterTable& table, ProfileLevel level) {
    std::string text = fmt("\n.visible .global .align 32 .b8 {}[{}];\n", table.symbol, table.bytes());
    if (level == ProfileLevel::lines)
        text += define("spillway_sectors", sectors) + define("spillway_banks", bank_passes);
    return text;
}

std::string function_head(const CounterTable& table) {
    return fmt(
        "\n.reg .pred %spw_on, %spw_p; .reg .b32 %spw_mask, %spw_word; .reg .b64 %spw_table, %spw_address, %spw_wide;\n"
        "mov.u32 %spw_word, %smid; and.b32 %spw_word, %spw_word, {}; mov.u64 %spw_table, {}; "
        "mad.wide.u32 %spw_table, %spw_word, {}, %spw_table;\n",
        table.copies - 1, table.symbol, table.counters * sizeof(Counter));
}

std::string choose(std::string_view guard) {
    if (guard.starts_with('!')) return fmt("not.pred %spw_on, {}; ", guard.substr(1));
    return fmt("mov.pred %spw_on, {}; ", guard.empty() ? "1" : guard);
}

std::string keep_lanes_below(int lanes) {
    return fmt("mov.u32 %spw_word, %laneid; setp.lt.and.u32 %spw_on, %spw_word, {}, %spw_on; ", lanes);
}

std::string keep_in_space(std::string_view space) {
    return fmt("isspacep.{} %spw_p, %spw_address; and.pred %spw_on, %spw_on, %spw_p; ", space);
}

std::string keep_if_split() {
    return "activemask.b32 %spw_mask; vote.sync.uni.pred %spw_on, %spw_on, %spw_mask; not.pred %spw_on, %spw_on; ";
}

std::string take_address(std::string_view address, bool is_shared_register) {
    const auto base = address.substr(0, address.find_first_of("+-"));
    return fmt("{} %spw_address, {}; add.s64 %spw_address, %spw_address, 0{}; ",
               is_shared_register ? "cvt.u64.u32" : "mov.u64", base, address.substr(base.size()));
}

std::string count_all(std::size_t counter, ProfileLevel level) {
    return "activemask.b32 %spw_mask; " + add_lanes(counter, level, "setp.eq.u32 %spw_p, %spw_word, 0");
}

std::string count_chosen(std::size_t counter, ProfileLevel level) {
    return "activemask.b32 %spw_mask; vote.sync.ballot.b32 %spw_mask, %spw_on, %spw_mask; " +
           add_lanes(counter, level, "setp.eq.and.u32 %spw_p, %spw_word, 0, %spw_on");
}

std::string count_bytes_read(std::size_t counter, std::string_view source_size, bool is_predicate, int bytes) {
    const bool is_negated = source_size.starts_with('!');
    const std::string size = is_predicate ? fmt("selp.u32 %spw_word, {}, {}, {}", is_negated ? bytes : 0,
                                                is_negated ? 0 : bytes, source_size.substr(is_negated ? 1 : 0))
                                          : fmt("min.u32 %spw_word, {}, {}", source_size, bytes);
    return fmt(
        "{}; setp.ne.and.u32 %spw_on, %spw_word, 0, %spw_on; selp.u32 %spw_word, %spw_word, 0, %spw_on; "
        "activemask.b32 %spw_mask; redux.sync.add.u32 %spw_word, %spw_word, %spw_mask; cvt.u64.u32 %spw_wide, "
        "%spw_word; "
        "mov.u32 %spw_word, %lanemask_lt; and.b32 %spw_word, %spw_word, %spw_mask; setp.eq.u32 %spw_p, %spw_word, 0; "
        "@%spw_p red.global.add.u64 [%spw_table+{}], %spw_wide;\n",
        size, (counter * sizeof(Counter)) + offsetof(Counter, lanes));
}

std::string count_sectors(std::size_t counter, int bytes) {
    return call("spillway_sectors", counter, bytes, false);
}

std::string count_bank_passes(std::size_t counter, int bytes, bool is_generic, bool pairs_share) {
    return (is_generic ? "cvta.to.shared.u64 %spw_address, %spw_address; " : "") +
           call("spillway_banks", counter, std::clamp(bytes, 4, 16), pairs_share);
}

}  // namespace spillway::probes
