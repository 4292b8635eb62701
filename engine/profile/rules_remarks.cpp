#include <algorithm>
#include <array>

#include "engine/base/text.hpp"
#include "engine/profile/rules.hpp"

namespace spillway {
namespace {

/// Which instruction a remark is about.
enum class Culprit { wgmma, use_in_flight, call, setmaxnreg, multicast, sparse_mma };

struct KnownRemark {
    std::string_view words;  // of ptxas's
    Culprit culprit;
    std::string_view remedy;
};

constexpr auto known_remarks = std::to_array<KnownRemark>({
    {"reading accumulator registers", Culprit::use_in_flight,
     "Read the accumulators only after wgmma.commit_group and wgmma.wait_group."},
    {"defining accumulator registers", Culprit::use_in_flight,
     "Write the accumulators before wgmma.fence, or after wgmma.wait_group."},
    {"defining input registers", Culprit::use_in_flight,
     "Load the registers of matrix A before wgmma.fence, and leave them alone until wgmma.wait_group."},
    {"Extern calls", Culprit::call, "Remove calls such as printf and assert (with -DNDEBUG), and build without -rdc."},
    {"crossing function boundary", Culprit::call, "Inline the function, or put wgmma.wait_group before the call."},
    {"insufficient register resources", Culprit::wgmma,
     "Raise the register cap or loosen __launch_bounds__, use setmaxnreg, or take a smaller tile."},
    {"divergent path", Culprit::wgmma,
     "Put wgmma.fence and wgmma.wait_group where the whole warpgroup runs them, and branch on a value from "
     "__shfl_sync."},
    {"is injected", Culprit::wgmma,
     "Put wgmma.fence before the first wgmma.mma_async that uses these registers, and wgmma.wait_group before they are "
     "read."},
    {"wgmma", Culprit::wgmma,
     "Keep the order wgmma.fence, wgmma.mma_async, wgmma.commit_group, wgmma.wait_group on every path."},
    {"register count at entry", Culprit::setmaxnreg,
     "Give the kernel __launch_bounds__ with a number of blocks, or __maxnreg__."},
    {"minimum register requirements", Culprit::setmaxnreg, "Leave more registers with setmaxnreg.dec."},
    {"setmaxnreg", Culprit::setmaxnreg, "Build without -G and -rdc, and remove calls such as printf and assert."},
    {"multicast", Culprit::multicast, "Compile for an architecture-specific target, such as sm_90a."},
    {"ordered_metadata", Culprit::sparse_mma, "Use mma.sp::ordered_metadata."},
});

/// Tells the first instruction that touches a wgmma's registers before it has been waited for.
class InFlight {
public:
    bool is_touched_by(const Statement& statement) {
        if (statement.opcode.starts_with("wgmma.wait_group")) registers_.clear();
        const bool is_wgmma = statement.name() == "wgmma";
        for (const auto operand : statement.operands)
            for (const auto name : names_in(operand)) {
                if (is_wgmma && operand.starts_with('{')) registers_.insert(name);
                if (!is_wgmma && statement.name() != "mov" && registers_.contains(name)) return true;
            }
        return false;
    }

private:
    std::set<std::string_view> registers_;
};

std::optional<Location> first_where(const KernelCode& code, const std::function<bool(const Statement&)>& matches) {
    for (const FunctionCode& function : code.functions)
        for (std::size_t i = 0; i < function.statements.size(); ++i)
            if (function.statements[i].kind == LineKind::instruction && matches(function.statements[i]))
                return function.locations[i];
    return std::nullopt;
}

std::optional<Location> locate(const KernelCode& code, Culprit culprit) {
    const auto first_with = [&](std::string_view words) {
        return first_where(code, [&](const Statement& statement) { return statement.opcode.contains(words); });
    };
    const auto first_wgmma = [&] { return first_with("wgmma.mma_async"); };
    InFlight in_flight;
    switch (culprit) {
        case Culprit::use_in_flight:
            return first_where(code, [&](const Statement& statement) { return in_flight.is_touched_by(statement); })
                .or_else(first_wgmma);
        case Culprit::call: return first_with("call").or_else(first_wgmma);
        case Culprit::setmaxnreg: return first_with("setmaxnreg");
        case Culprit::multicast: return first_with("multicast");
        case Culprit::sparse_mma: return first_with("mma.sp.");
        case Culprit::wgmma: break;
    }
    return first_wgmma();
}

}  // namespace

void check_remarks(const Survey& survey, Findings& findings) {
    for (const Diagnostic& diagnostic : survey.facts.build.diagnostics) {
        const std::string& text = diagnostic.message;
        if (!text.starts_with("(C") && !text.contains("Performance Loss") && !text.starts_with("Advisory")) continue;
        const auto function = before(after(text, "function '"), "'");
        if (!function.empty() && !survey.code.defined.contains(function)) continue;
        const auto* known =
            std::ranges::find_if(known_remarks, [&](const KnownRemark& each) { return text.contains(each.words); });
        auto location = known == known_remarks.end() ? Location{} : locate(survey.code, known->culprit);
        if (!location && function.empty()) continue;  // it is about another kernel's instruction
        if (const auto ptx_line = leading_integer(after(text, "around line ")))
            location =
                first_where(survey.code, [&](const Statement& statement) { return statement.ptx_line >= *ptx_line; });
        Finding finding{
            FindingKind::compiler_remark, location.value_or(Location{}),
            replace_all(text, "  ", " ") + (text.ends_with('.') ? "" : "."),
            std::string(known == known_remarks.end() ? "Look the instruction up in the PTX ISA." : known->remedy), 0.9};
        if (!std::ranges::contains(findings, finding)) findings.push_back(std::move(finding));
    }
}

}  // namespace spillway
