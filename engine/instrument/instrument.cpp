#include "engine/instrument/instrument.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <set>

#include "engine/base/text.hpp"
#include "engine/instrument/probes.hpp"
#include "engine/instrument/ptx_edits.hpp"
#include "engine/listing/instruction.hpp"

namespace spillway {
namespace {

/// The bytes of the widest load or store that each line of PTX became.
std::map<int, int> widths_in(const Listing& sass) {
    constexpr auto names = std::to_array<std::string_view>({"LD", "LDG", "LDS", "ST", "STG", "STS"});
    std::map<int, int> widths;
    for (const ListingLine& line : sass) {
        const auto words = split(opcode_of(line.text), '.');
        if (!std::ranges::contains(names, words.front())) continue;
        int bits = 32;
        for (const auto word : words)
            bits = to_integer(word.starts_with('U') || word.starts_with('S') ? word.substr(1) : word).value_or(bits);
        widths[line.ptx_line] = std::max(widths[line.ptx_line], bits / 8);
    }
    return widths;
}

bool is_plain_access(const Statement& statement) {
    return statement.name() == "ld" || statement.name() == "st";
}

class Instrumenter {
public:
    Instrumenter(const KernelCode& code, ProfileLevel level, const Listing& sass)
        : code_(code), level_(level), has_sass_(!sass.empty()), widths_(widths_in(sass)) {}

    void add(const FunctionCode& function) {
        survey(function);
        std::optional<std::size_t> block;  // the counter of the straight run of instructions that we are in
        bool follows_call = false;
        for (std::size_t i = 0; i < function.statements.size(); ++i) {
            const Statement& statement = function.statements[i];
            if (statement.kind == LineKind::label) block.reset();
            if (statement.kind != LineKind::instruction) continue;
            // Nothing may come between a call and the taking of its result.
            if (follows_call && statement.opcode.starts_with("ld.param")) continue;
            std::string text;
            if (!block) text = probes::count_all(*(block = counters++), level_);
            Site site{statement.ptx_line, function.locations[i], operation_of(statement), "", *block};
            text += probe(statement, site);
            sites.push_back(std::move(site));
            const bool is_dropped = statement.name() == "setmaxnreg";
            if (is_dropped) text += in_place_of_setmaxnreg;
            if (!text.empty()) edits.push_back({is_dropped ? statement.text : statement.text.substr(0, 0), text});
            follows_call = statement.name() == "call";
            if (changes_flow(statement)) block.reset();
        }
    }

    std::vector<Site> sites;
    std::vector<PtxEdit> edits;
    std::size_t counters = 0;

private:
    void survey(const FunctionCode& function) {
        registers_ = DeclaredRegisters(function);
        widened_.clear();
        for (const Statement& statement : function.statements) {
            const auto width = widths_.find(statement.ptx_line);
            if (width == widths_.end() || !is_plain_access(statement)) continue;
            const auto access = operation_of(statement).access;
            if (access && width->second > access->bytes) widened_.emplace(access->space, access->stores);
        }
    }

    /// What the machine moves for this access; none if another instruction moves it.
    [[nodiscard]] std::optional<int> merged_bytes(const Statement& statement, const Access& access) const {
        if (!is_plain_access(statement)) return access.bytes;
        if (const auto width = widths_.find(statement.ptx_line); width != widths_.end())
            return std::max(width->second, access.bytes);
        return widened_.contains({access.space, access.stores}) ? std::nullopt : std::optional(access.bytes);
    }

    std::string probe(const Statement& statement, Site& site) {
        const bool is_foreign_call =
            statement.name() == "call" && !is_indirect(statement) && !code_.defined.contains(callee_of(statement));
        if (is_foreign_call) site.name = fmt("call {}", callee_of(statement));
        if (!site.operation.is_understood) site.name = statement.opcode;
        std::string text;
        if (!statement.guard.empty() && !changes_flow(statement))
            text = probes::choose(statement.guard) + probes::count_chosen(site.executions = counters++, level_);
        if (!statement.guard.empty() && statement.name() == "bra" && level_ == ProfileLevel::lines)
            text = probes::choose(statement.guard) + probes::keep_if_split() +
                   probes::count_chosen(*(site.splits = counters++), level_);
        if (site.operation.access) text += probe_access(statement, *site.operation.access, site);
        return text;
    }

    std::string probe_access(const Statement& statement, const Access& access, Site& site) {
        const auto address = statement.address(access.address);
        const bool is_generic = access.space == StateSpace::generic;
        const auto look_at = [&](std::string_view space) {
            return probes::take_address(address,
                                        access.space == StateSpace::shared && registers_.are_base_of(address)) +
                   probes::choose(statement.guard) + (is_generic ? probes::keep_in_space(space) : "");
        };
        std::string text;
        if (access.space == StateSpace::global) site.in_global = site.executions;
        if (is_generic) text = look_at("global") + probes::count_chosen(*(site.in_global = counters++), level_);

        const bool is_sized = !access.source_size.empty();
        if (is_sized)
            text =
                look_at("global") + probes::count_bytes_read(*(site.bytes_read = counters++), access.source_size,
                                                             registers_.is_predicate(access.source_size), access.bytes);

        const auto bytes = merged_bytes(statement, access);
        if (level_ == ProfileLevel::totals || !bytes || access.lanes == 0) return text;
        if (access.space != StateSpace::shared)
            text += (is_sized ? "" : look_at("global")) + probes::count_sectors(*(site.sectors = counters++), *bytes);
        const bool is_atomic = access.loads && access.stores;
        if (access.space != StateSpace::global && has_sass_ && !is_atomic)
            text += look_at("shared") + (access.lanes < 32 ? probes::keep_lanes_below(access.lanes) : "") +
                    probes::count_bank_passes(*(site.bank_passes = counters++), *bytes, is_generic,
                                              statement.name() == "ld");
        return text;
    }

    const KernelCode& code_;
    ProfileLevel level_;
    bool has_sass_;
    std::map<int, int> widths_;
    DeclaredRegisters registers_;
    std::set<std::pair<StateSpace, bool>> widened_;  // the kinds of access that ptxas merged in this function
};

/// Multiprocessors add to copies of their own where there is room, as adds to one place wait for each other.
CounterTable table_of(std::size_t counters) {
    constexpr std::size_t room = (std::size_t{4} << 20U) / sizeof(Counter);
    return {"spillway_counters", counters, std::bit_floor(std::clamp<std::size_t>(room / counters, 1, 128))};
}

}  // namespace

Result<Instrumented> instrument(const Build& build, const Kernel& kernel, ProfileLevel level, int registers,
                                const Listing& sass) {
    const KernelCode code = read_kernel_code(build, kernel);
    Instrumenter instrumenter(code, level, sass);
    for (const FunctionCode& function : code.functions) instrumenter.add(function);
    const auto declarations = start_of_declarations(build.ptx);
    if (instrumenter.counters == 0 || declarations.data() == nullptr)
        return fail(ErrorKind::failed, fmt("The build has no PTX for {}, so nothing can be counted.", kernel.name));

    const CounterTable table = table_of(instrumenter.counters);
    std::vector<PtxEdit> edits{{declarations, probes::module_head(table, level)}};
    replace_bounds(code.functions.front().head, registers, edits);
    for (const FunctionCode& function : code.functions)
        edits.push_back({function.head.substr(function.head.size()), probes::function_head(table)});
    std::ranges::move(instrumenter.edits, std::back_inserter(edits));
    return Instrumented{level, apply_edits(build.ptx, std::move(edits)), table, std::move(instrumenter.sites)};
}

}  // namespace spillway
