#include "engine/listing/local_memory.hpp"

#include <algorithm>
#include <ranges>
#include <span>

#include "engine/base/text.hpp"
#include "engine/listing/flow.hpp"
#include "engine/listing/instruction.hpp"

namespace spillway {
namespace {

/// Whether a store fills the buffer in which printf gets its arguments: then that call ends its source line.
bool feeds_printf(const ListingLine& store, std::span<const std::string_view> rest) {
    constexpr std::size_t reach = 200;
    for (const auto line : rest.first(std::min(reach, rest.size()))) {
        if (line.contains("vprintf")) return true;
        const bool is_another_line =
            trim(line).starts_with(".loc\t") &&
            !std::ranges::contains(store.locations(), leading_integer(after(line, " ")).value_or(0), &Location::line);
        if (is_another_line || line.contains("ld.local")) break;
    }
    return false;
}

/// The cause of an access that the PTX itself asks for; none if ptxas added it.
LocalCause cause_in_ptx(const ListingLine& line, std::span<const std::string_view> ptx) {
    if (line.ptx_line < 1 || std::cmp_greater(line.ptx_line, ptx.size())) return LocalCause::none;
    const auto opcode = opcode_of(trim(ptx[line.ptx_line - 1]));
    if (!opcode.starts_with(line.local == LocalAccess::load ? "ld." : "st.")) return LocalCause::none;
    for (const char* space : {".global", ".shared", ".const", ".param"})
        if (opcode.contains(space)) return LocalCause::none;
    const bool is_argument = line.local == LocalAccess::store && feeds_printf(line, ptx.subspan(line.ptx_line));
    return is_argument ? LocalCause::call : LocalCause::array;
}

}  // namespace

void explain_local_accesses(Listing& sass, const Kernel& kernel, std::span<const std::string_view> ptx_lines,
                            const std::optional<std::set<unsigned>>& spills) {
    const bool has_only_copies = std::ranges::any_of(kernel.parameter_copies, &ParameterCopy::is_alone);
    std::set<int> copying;
    for (const ParameterCopy& copy : kernel.parameter_copies)
        copying.insert(copy.ptx_lines.begin(), copy.ptx_lines.end());
    for (ListingLine& line : sass) {
        if (line.local == LocalAccess::none) continue;
        // Without marks, only a refill is loaded for the last time from a fixed slot.
        const bool is_marked = spills ? line.address && spills->contains(*line.address)
                                      : opcode_of(line.text).contains(".LU") && line.text.contains("[R1+");
        line.cause = is_marked ? LocalCause::spill : cause_in_ptx(line, ptx_lines);
        if ((!is_marked && copying.contains(line.ptx_line)) || (has_only_copies && line.cause == LocalCause::array))
            line.cause = LocalCause::parameter;
        // What is left saves registers around a call, or passes its arguments.
        if (line.cause == LocalCause::none) line.cause = spills ? LocalCause::call : LocalCause::spill;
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
    if (cause == LocalCause::spill) return "spills";
    if (cause == LocalCause::parameter) return "a copy of a parameter";
    return cause == LocalCause::array ? "an array indexed at run time" : "a call";
}

std::string describe(const std::vector<LocalUse>& uses) {
    constexpr std::size_t most_lines = 8;
    std::vector<LocalUse> deepest_first = uses;
    std::ranges::stable_sort(deepest_first, std::greater(), &LocalUse::loop_depth);
    std::vector<std::string> parts;
    for (const LocalCause cause : {LocalCause::spill, LocalCause::array, LocalCause::parameter, LocalCause::call}) {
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
