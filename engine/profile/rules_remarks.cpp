#include <algorithm>
#include <array>

#include "engine/base/text.hpp"
#include "engine/profile/rules.hpp"

namespace spillway {
namespace {

/// Which instruction a remark is about.
enum class Culprit { wgmma, use_in_flight, call, setmaxnreg, multicast, sparse_mma };

struct KnownRemark {
    DiagnosticKind kind;
    Culprit culprit;
    std::string_view remedy;
};

constexpr auto known_remarks = std::to_array<KnownRemark>({
    {DiagnosticKind::wgmma_accumulators_read, Culprit::use_in_flight,
     "Read the accumulators only after wgmma.commit_group and wgmma.wait_group."},
    {DiagnosticKind::wgmma_accumulators_written, Culprit::use_in_flight,
     "Write the accumulators before wgmma.fence, or after wgmma.wait_group."},
    {DiagnosticKind::wgmma_inputs_written, Culprit::use_in_flight,
     "Load the registers of matrix A before wgmma.fence, and leave them alone until wgmma.wait_group."},
    {DiagnosticKind::wgmma_extern_call, Culprit::call,
     "Remove calls such as printf and assert (with -DNDEBUG), and build without -rdc."},
    {DiagnosticKind::wgmma_across_call, Culprit::call, "Inline the function, or put wgmma.wait_group before the call."},
    {DiagnosticKind::wgmma_too_few_registers, Culprit::wgmma,
     "Raise the register cap or loosen __launch_bounds__, use setmaxnreg, or take a smaller tile."},
    {DiagnosticKind::wgmma_divergent, Culprit::wgmma,
     "Put wgmma.fence and wgmma.wait_group where the whole warpgroup runs them, and branch on a value from "
     "__shfl_sync."},
    {DiagnosticKind::wgmma_wait_injected, Culprit::wgmma,
     "Put wgmma.fence before the first wgmma.mma_async that uses these registers, and wgmma.wait_group before they are "
     "read."},
    {DiagnosticKind::wgmma_other, Culprit::wgmma,
     "Keep the order wgmma.fence, wgmma.mma_async, wgmma.commit_group, wgmma.wait_group on every path."},
    {DiagnosticKind::setmaxnreg_entry_count_unknown, Culprit::setmaxnreg,
     "Give the kernel __launch_bounds__ with a number of blocks, or __maxnreg__."},
    {DiagnosticKind::setmaxnreg_too_few_registers, Culprit::setmaxnreg, "Leave more registers with setmaxnreg.dec."},
    {DiagnosticKind::setmaxnreg_other, Culprit::setmaxnreg,
     "Build without -G and -rdc, and remove calls such as printf and assert."},
    {DiagnosticKind::multicast_on_other_target, Culprit::multicast,
     "Compile for an architecture-specific target, such as sm_90a."},
    {DiagnosticKind::sparse_mma_unordered, Culprit::sparse_mma, "Use mma.sp::ordered_metadata."},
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
        if (!is_performance_remark(diagnostic.kind)) continue;
        const std::string& function = diagnostic.subject;
        if (!function.empty() && !survey.code.defined.contains(function)) continue;
        const auto* known = std::ranges::find(known_remarks, diagnostic.kind, &KnownRemark::kind);
        auto location = known == known_remarks.end() ? Location{} : locate(survey.code, known->culprit);
        if (!location && function.empty()) continue;  // it is about another kernel's instruction
        if (const auto ptx_line = diagnostic.ptx_line)
            location =
                first_where(survey.code, [&](const Statement& statement) { return statement.ptx_line >= *ptx_line; });
        Finding finding{FindingKind::compiler_remark, location.value_or(Location{}),
                        replace_all(text, "  ", " ") + (text.ends_with('.') ? "" : "."),
                        std::string(known == known_remarks.end() ? "" : known->remedy), 0.9};
        if (!std::ranges::contains(findings, finding)) findings.push_back(std::move(finding));
    }
}

}  // namespace spillway
