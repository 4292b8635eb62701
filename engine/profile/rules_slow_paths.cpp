// Code that is slow, though nothing in its source looks so.

#include "engine/base/text.hpp"
#include "engine/listing/instruction.hpp"
#include "engine/profile/rules.hpp"

namespace spillway {

namespace {

void check_wide_divisions(const Survey& survey, const FunctionCode& function, Findings& findings) {
    const bool has_loops = std::ranges::any_of(survey.depths, [](int depth) { return depth > 0; });
    std::vector<Location> lines;
    for (std::size_t i = 0; i < function.statements.size(); ++i) {
        const Statement& statement = function.statements[i];
        if ((statement.name() != "div" && statement.name() != "rem") ||
            (!statement.has("s64") && !statement.has("u64")) || names_in(statement.operand(2)).empty() ||
            (has_loops && !survey.is_in_loop(statement.ptx_line)))
            continue;
        // The compiler leaves the division itself without a line, but not what uses its result.
        const auto known = std::ranges::find_if(function.locations | std::views::drop(i), &Location::is_known);
        if (known != function.locations.end() && survey.heat(*known) > 0) lines.push_back(*known);
    }
    if (lines.empty()) return;
    const auto divides = [&](const Location& line) {
        return std::ranges::any_of(survey.text_at(line), [](const Token& token) {
            return token.text.starts_with('/') || token.text.starts_with('%');
        });
    };
    const auto shown = std::ranges::find_if(lines, divides);
    findings.push_back({FindingKind::wide_division, shown != lines.end() ? *shown : Location{},
                        fmt("The code has {} of 64-bit integers by a variable. Each tests whether both numbers fit 32 "
                            "bits, and calls a long subroutine "
                            "if not. That takes registers even where it is never called.",
                            count_of(lines.size(), "division", "divisions")),
                        "Use 32-bit indices if the sizes allow.", 0.2});
}

/// Whether the register is a pointer plus an index times a multiple of 16. Then every thread's address is as aligned as
/// the pointer.
bool steps_by_16_bytes(const Values& values, std::string_view address) {
    const Statement* sum = values.writer(address);
    if (sum == nullptr || sum->name() != "add" || values.sameness(sum->operand(1)) != Sameness::in_launch) return false;
    const Statement* offset = values.writer(sum->operand(2));
    const auto factor = offset != nullptr ? to_integer(offset->operand(2)) : std::nullopt;
    return factor && (offset->name() == "shl" ? *factor >= 4 : offset->name() == "mul" && *factor % 16 == 0);
}

void check_narrow_accesses(const Survey& survey, const FunctionCode& function, const Values& values,
                           Findings& findings) {
    constexpr int widest_bytes = 16;
    struct Piece {
        std::set<int> offsets;
        Location line;
    };
    std::map<std::tuple<std::string_view, std::string_view, int, int>, Piece>
        pieces;  // by opcode, base, width and piece
    for (const auto& [statement, line] : std::views::zip(function.statements, function.locations)) {
        const std::string_view type = statement.opcode.substr(statement.opcode.rfind('.') + 1);
        const int bytes = type.empty() ? 0 : to_integer(type.substr(1)).value_or(0) / 8;
        const int offset = to_integer(trim(after(statement.address(), "+"))).value_or(0);
        if ((statement.name() != "ld" && statement.name() != "st") || !statement.has("global") ||
            statement.opcode.contains(".v") || bytes == 0 || bytes > 4 || offset < 0)
            continue;
        Piece& piece = pieces[{statement.name(), trim(before(statement.address(), "+")), bytes, offset / widest_bytes}];
        piece.offsets.insert(offset);
        piece.line = line;
    }
    for (const auto& [key, piece] : pieces)
        if (const auto& [name, base, bytes, number] = key; std::ssize(piece.offsets) * bytes == widest_bytes &&
                                                           steps_by_16_bytes(values, base) &&
                                                           survey.heat(piece.line) >= 0.01)
            findings.push_back(
                {FindingKind::narrow_access, piece.line,
                 fmt("A thread {} 16 neighbouring bytes of global memory with {} instructions of {} each.",
                     name == "ld" ? "loads" : "stores", piece.offsets.size(), count_of(bytes, "byte", "bytes")),
                 "If the pointer is aligned to 16 bytes, copy them as one value, such as a float4 or a whole struct "
                 "with alignas(16).",
                 0.4 * survey.heat(piece.line)});
}

void check_generic_shared(const Survey& survey, const FunctionCode& function, Findings& findings) {
    std::set<std::string_view> shared_addresses;
    const auto is_shared = [&](std::string_view operand) {
        return std::ranges::any_of(names_in(operand),
                                   [&](std::string_view name) { return shared_addresses.contains(name); });
    };
    std::set<int> ptx_lines;
    for (int pass = 0; pass < 2; ++pass)  // a block may stand before the one that leads to it
        for (const Statement& statement : function.statements) {
            const bool passes_on = std::ranges::contains(
                std::array<std::string_view, 5>{"add", "and", "mov", "or", "selp"}, statement.name());
            if (statement.opcode.starts_with("cvta.shared") ||
                (passes_on && std::ranges::any_of(statement.operands | std::views::drop(1), is_shared)))
                shared_addresses.insert(statement.operand(0));
            if (is_shared(statement.address())) ptx_lines.insert(statement.ptx_line);
        }
    std::map<Location, int> counts;
    for (const ListingLine& line : *survey.facts.sass)
        if (const auto mnemonic = mnemonic_of(line.text);
            (mnemonic == "LD" || mnemonic == "ST") && ptx_lines.contains(line.ptx_line))
            ++counts[line.location()];
    for (const auto& [line, count] : counts)
        if (survey.heat(line) >= 0.01)
            findings.push_back({FindingKind::generic_shared, line,
                                fmt("It reaches shared memory with {} (LD or ST, and not LDS or STS), since the "
                                    "compiler has lost track of where the "
                                    "pointer leads. Those need 64-bit addresses.",
                                    count_of(count, "generic access", "generic accesses")),
                                "Add an offset to the shared array itself. Do not cast its address to an integer and "
                                "back, or mix it with a pointer to "
                                "global memory.",
                                0.3 * survey.heat(line)});
}

}  // namespace

void check_slow_paths(const Survey& survey, Findings& findings) {
    for (const auto& [function, values] : std::views::zip(survey.code.functions, survey.values)) {
        check_wide_divisions(survey, function, findings);
        check_narrow_accesses(survey, function, values, findings);
        if (survey.facts.sass != nullptr) check_generic_shared(survey, function, findings);
    }
}

}  // namespace spillway
