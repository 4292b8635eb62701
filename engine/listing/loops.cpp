#include "engine/listing/loops.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/listing/flow.hpp"
#include "engine/listing/instruction.hpp"

namespace spillway {
namespace {

const std::map<std::string_view, Pipe>& pipes_by_mnemonic() {
    static const auto pipes = [] {
        std::map<std::string_view, Pipe> made;
        for (const auto& [pipe, mnemonics] : std::initializer_list<std::pair<Pipe, std::string_view>>{
                 {Pipe::fma, "FFMA FADD FMUL FFMA2 FADD2 FMUL2 FSWZADD IMAD IMUL IDP"},
                 {Pipe::alu,
                  "IADD3 IADD VIADD LEA LOP3 PLOP3 SHF ISETP IMNMX VIMNMX VIMNMX3 VIADDMNMX IABS BMSK SGXT "
                  "PRMT MOV SEL FSEL FSETP FSET FMNMX FMNMX3 P2R R2P CS2R I2FP F2FP F2IP VOTE"},
                 {Pipe::fp16, "HFMA2 HADD2 HMUL2 HSETP2 HSET2 HMNMX2"},
                 {Pipe::fp64, "DFMA DADD DMUL DSETP"},
                 {Pipe::xu, "MUFU I2F F2I F2F FRND POPC FLO BREV FCHK"},
                 {Pipe::lsu, "LDG STG LDS STS LDL STL LD ST LDSM STSM LDGSTS ATOM ATOMG ATOMS RED REDG SHFL CCTL"},
                 {Pipe::tex, "TEX TLD TLD4 TXD TXQ SULD SUST SUATOM SURED"},
                 {Pipe::uniform, "R2UR S2UR LDCU VOTEU REDUX"},
                 {Pipe::control, "BRA BRX BRXU JMP CALL RET EXIT BSSY BSYNC BREAK BMOV WARPSYNC BAR YIELD DEPBAR"}})
            for (const auto mnemonic : split(mnemonics, ' ')) made[mnemonic] = pipe;
        return made;
    }();
    return pipes;
}

/// Within a loop's rows, every way that does not repeat an inner loop leads forwards.
std::optional<int> shortest_round(const Listing& sass, const Edges& next, const std::vector<std::size_t>& rows) {
    std::map<std::size_t, int> cycles_to{{rows.front(), 0}};
    std::optional<int> least;
    for (const std::size_t row : rows) {
        const ListingLine& line = sass[row];
        if (line.address && !line.control) return std::nullopt;
        if (!cycles_to.contains(row)) continue;
        const int cycles = cycles_to[row] + (line.control ? issue_cycles_of(*line.control) : 0);
        for (const std::size_t to : next[row]) {
            if (to == rows.front()) least = std::min(least.value_or(cycles), cycles);
            if (to <= row) continue;
            int& known = cycles_to.try_emplace(to, cycles).first->second;
            known = std::min(known, cycles);
        }
    }
    return least;
}

}  // namespace

Pipe pipe_of(std::string_view instruction) {
    const auto mnemonic = mnemonic_of(instruction);
    if (const auto found = pipes_by_mnemonic().find(mnemonic); found != pipes_by_mnemonic().end()) return found->second;
    if (mnemonic.ends_with("MMA")) return Pipe::tensor;
    const bool is_uniform =
        mnemonic.starts_with('U') && (mnemonic == "ULDC" || pipes_by_mnemonic().contains(mnemonic.substr(1)));
    return is_uniform ? Pipe::uniform : Pipe::other;
}

std::vector<LoopSummary> summarize_loops(const Listing& sass) {
    const Edges next = successors(sass);
    std::vector<int> depths(sass.size());
    std::vector<LoopSummary> loops;
    for (const auto& rows : loops_of(sass)) {
        LoopSummary loop{.head = rows.front(),
                         .last = rows.back(),
                         .depth = depths[rows.front()] + 1,
                         .location = sass[rows.back()].location(),
                         .least_issue_cycles = shortest_round(sass, next, rows)};
        for (const std::size_t row : rows) {
            const ListingLine& line = sass[row];
            ++depths[row];
            if (line.kind != LineKind::instruction) continue;
            ++loop.instructions;
            ++loop.by_pipe[pipe_of(line.text)];
            if (line.cause == LocalCause::spill)
                ++(line.local == LocalAccess::load ? loop.spill_loads : loop.spill_stores);
        }
        loops.push_back(std::move(loop));
    }
    return loops;
}

std::string describe_pipes(const LoopSummary& loop) {
    std::vector<std::pair<Pipe, int>> pipes(loop.by_pipe.begin(), loop.by_pipe.end());
    std::ranges::stable_sort(pipes, std::greater(), [](const auto& entry) { return entry.second; });
    std::vector<std::string> parts;
    parts.reserve(pipes.size());
    for (const auto& [pipe, count] : pipes) parts.push_back(fmt("{} {}", count, pipe_names[pipe]));
    return join(parts, ", ");
}

std::string describe(const LoopSummary& loop) {
    return fmt(
        "Loop{}: {} ({}), {}{}.", loop.location.is_known() ? " at " + describe(loop.location) : "",
        count_of(loop.instructions, "instruction", "instructions"), describe_pipes(loop),
        loop.spill_loads + loop.spill_stores == 0
            ? "no spills"
            : fmt("{} and {}", count_of(loop.spill_loads, "spill load", "spill loads"),
                  count_of(loop.spill_stores, "spill store", "spill stores")),
        loop.least_issue_cycles ? fmt(", at least {} issue cycles", format_number(*loop.least_issue_cycles)) : "");
}

}  // namespace spillway
