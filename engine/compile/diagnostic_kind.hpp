#pragma once

#include <string_view>

namespace spillway {

/// What a compiler's message means, where Spillway acts on that.
enum class DiagnosticKind {
    other,
    undefined_name,
    missing_header,
    unsupported_by_nvrtc,  // host code, or a header that refuses NVRTC
    redefined_macro,
    cap_raised,
    unsupported_arch,
    wrong_ptx_target,
    unresolved_extern,
    precompiled_header,

    // ptxas's performance remarks, from here on:
    other_remark,
    wgmma_accumulators_read,
    wgmma_accumulators_written,
    wgmma_inputs_written,
    wgmma_extern_call,
    wgmma_across_call,
    wgmma_too_few_registers,
    wgmma_divergent,
    wgmma_wait_injected,
    wgmma_other,
    setmaxnreg_entry_count_unknown,
    setmaxnreg_too_few_registers,
    setmaxnreg_other,
    multicast_on_other_target,
    sparse_mma_unordered,
};

[[nodiscard]] constexpr bool is_performance_remark(DiagnosticKind kind) {
    return kind >= DiagnosticKind::other_remark;
}

[[nodiscard]] constexpr bool is_ignored_setmaxnreg(DiagnosticKind kind) {
    using enum DiagnosticKind;
    return kind == setmaxnreg_entry_count_unknown || kind == setmaxnreg_too_few_registers || kind == setmaxnreg_other;
}

struct Diagnostic;

/// Sets its kind, subject and PTX line from its message.
void classify(Diagnostic& diagnostic);

/// For the failures that a tool can print in any form. It does not find performance remarks.
[[nodiscard]] bool log_has(std::string_view log, DiagnosticKind kind);

}  // namespace spillway
