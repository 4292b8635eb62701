#include "engine/listing/local_memory.hpp"

#include <algorithm>
#include <ranges>
#include <span>

#include "engine/base/text.hpp"
#include "engine/listing/flow.hpp"
#include "engine/listing/instruction.hpp"
#include "engine/listing/ptx_local_causes.hpp"

namespace spillway {
namespace {

/// For the functions that the local accesses of `sass` come from.
std::map<int, LocalCause> causes_by_ptx_line(const Listing& sass, const PtxModule& module,
                                             const std::vector<std::string_view>& ptx_lines) {
    std::set<int> wanted;
    for (const ListingLine& line : sass)
        if (line.local != LocalAccess::none) wanted.insert(line.ptx_line);
    std::map<int, LocalCause> causes;
    for (const auto& [symbol, function] : module.functions)
        if (wanted.lower_bound(function.first_line) != wanted.upper_bound(function.last_line))
            causes.merge(local_causes_in_ptx(symbol, function, ptx_lines));
    return causes;
}

/// The cause of an access that the PTX itself asks for; none if ptxas added it.
LocalCause cause_in_ptx(const ListingLine& line, std::span<const std::string_view> ptx,
                        const std::map<int, LocalCause>& causes) {
    if (line.ptx_line < 1 || std::cmp_greater(line.ptx_line, ptx.size())) return LocalCause::none;
    const auto opcode = opcode_of(trim(ptx[line.ptx_line - 1]));
    if (!opcode.starts_with(line.local == LocalAccess::load ? "ld." : "st.")) return LocalCause::none;
    for (const char* space : {".global", ".shared", ".const", ".param"})
        if (opcode.contains(space)) return LocalCause::none;
    const auto found = causes.find(line.ptx_line);
    return found == causes.end() ? LocalCause::variable : found->second;
}

}  // namespace

void explain_local_accesses(Listing& sass, const Kernel& kernel, const PtxModule& module,
                            const std::vector<std::string_view>& ptx_lines,
                            const std::optional<std::set<unsigned>>& spills) {
    const auto causes = causes_by_ptx_line(sass, module, ptx_lines);
    const bool has_only_copies = std::ranges::any_of(kernel.parameter_copies, &ParameterCopy::is_alone);
    std::set<int> copying;
    for (const ParameterCopy& copy : kernel.parameter_copies)
        copying.insert(copy.ptx_lines.begin(), copy.ptx_lines.end());
    for (ListingLine& line : sass) {
        if (line.local == LocalAccess::none) continue;
        // Without marks, only a refill is loaded for the last time from a fixed slot.
        const bool is_marked = spills ? line.address && spills->contains(*line.address)
                                      : opcode_of(line.text).contains(".LU") && line.text.contains("[R1+");
        line.cause = is_marked ? LocalCause::spill : cause_in_ptx(line, ptx_lines, causes);
        const bool is_variable = line.cause == LocalCause::array || line.cause == LocalCause::variable;
        if ((!is_marked && copying.contains(line.ptx_line)) || (has_only_copies && is_variable))
            line.cause = LocalCause::parameter;
        if (line.cause != LocalCause::none) continue;
        if (!spills && kernel.resources.spills())
            line.cause = LocalCause::spill;
        else  // what ptxas adds besides spills saves registers around a call, or passes its arguments
            line.cause = line.ptx_line > 0 && !module.functions.empty() ? LocalCause::call : LocalCause::unknown;
    }
}

std::vector<LocalUse> local_uses(const Listing& sass) {
    std::map<std::pair<Location, LocalCause>, LocalUse> found;
    const std::vector<int> depths = loop_depths(sass);
    for (const auto& [line, depth] : std::views::zip(sass, depths)) {
        if (line.cause == LocalCause::none) continue;
        LocalUse& use =
            found.try_emplace({line.location(), line.cause}, LocalUse{line.location(), line.cause}).first->second;
        ++(line.local == LocalAccess::load ? use.loads : use.stores);
        use.loop_depth = std::max(use.loop_depth.value_or(0), depth);
    }
    const auto uses = std::views::values(found);
    return {uses.begin(), uses.end()};
}

std::string describe(LocalCause cause) {
    switch (cause) {
        case LocalCause::spill: return "spills";
        case LocalCause::array: return "an array indexed at run time";
        case LocalCause::call: return "a call";
        case LocalCause::parameter: return "a copy of a parameter";
        case LocalCause::math: return "a math function's slow path";
        case LocalCause::variable: return "a variable that the compiler keeps in memory";
        case LocalCause::none:
        case LocalCause::unknown: break;
    }
    return "an unknown cause";
}

std::string describe(const std::vector<LocalUse>& uses) {
    constexpr std::size_t most_lines = 8;
    std::vector<LocalUse> deepest_first = uses;
    std::ranges::stable_sort(deepest_first, std::greater(), &LocalUse::loop_depth);
    std::vector<std::string> parts;
    for (const LocalCause cause : {LocalCause::spill, LocalCause::array, LocalCause::variable, LocalCause::parameter,
                                   LocalCause::call, LocalCause::math, LocalCause::unknown}) {
        int accesses = 0;
        std::vector<std::string> lines;
        for (const LocalUse& use : deepest_first) {
            if (use.cause != cause) continue;
            accesses += use.loads + use.stores;
            const std::string line = lines.size() < most_lines ? to_string(use.location) : "...";
            if (!line.empty() && !std::ranges::contains(lines, line)) lines.push_back(line);
        }
        const std::string place =
            lines.empty() ? "" : fmt(" (line{} {})", lines.size() > 1 ? "s" : "", join(lines, ", "));
        if (accesses > 0) parts.push_back(fmt("{} for {}{}", accesses, describe(cause), place));
    }
    return parts.empty() ? "" : fmt("Local loads and stores: {}.", join(parts, "; "));
}

}  // namespace spillway
