#include "engine/compile/diagnostic_kind.hpp"

#include <algorithm>
#include <array>

#include "engine/base/text.hpp"
#include "engine/compile/build.hpp"

namespace spillway {
namespace {

struct KindWords {
    std::string_view words;
    DiagnosticKind kind;
};

// In both tables, the first row that matches decides.
constexpr auto message_words = std::to_array<KindWords>({
    {"open source file", DiagnosticKind::missing_header},
    {"redefinition of macro", DiagnosticKind::redefined_macro},
    {"\" redefined", DiagnosticKind::redefined_macro},
    {"' redefined", DiagnosticKind::redefined_macro},
    {"to lower bound of", DiagnosticKind::cap_raised},
    {"JIT mode", DiagnosticKind::unsupported_by_nvrtc},
    {"NVRTC", DiagnosticKind::unsupported_by_nvrtc},
    {"invalid value for --gpu-architecture", DiagnosticKind::unsupported_arch},
    {"with --nv_arch flag", DiagnosticKind::unsupported_arch},
    {"Unsupported gpu architecture", DiagnosticKind::unsupported_arch},
    {"defined for option 'gpu-name'", DiagnosticKind::unsupported_arch},
    {"SM version specified by .target is higher", DiagnosticKind::wrong_ptx_target},
    {"cannot be compiled", DiagnosticKind::wrong_ptx_target},
    {"Unresolved extern", DiagnosticKind::unresolved_extern},
    {"precompiled header", DiagnosticKind::precompiled_header},
    {"PCH ", DiagnosticKind::precompiled_header},
});

constexpr auto remark_words = std::to_array<KindWords>({
    {"register count at entry", DiagnosticKind::setmaxnreg_entry_count_unknown},
    {"minimum register requirements", DiagnosticKind::setmaxnreg_too_few_registers},
    {"'setmaxnreg' ignored", DiagnosticKind::setmaxnreg_other},
    {"reading accumulator registers", DiagnosticKind::wgmma_accumulators_read},
    {"defining accumulator registers", DiagnosticKind::wgmma_accumulators_written},
    {"defining input registers", DiagnosticKind::wgmma_inputs_written},
    {"Extern calls", DiagnosticKind::wgmma_extern_call},
    {"crossing function boundary", DiagnosticKind::wgmma_across_call},
    {"insufficient register resources", DiagnosticKind::wgmma_too_few_registers},
    {"divergent path", DiagnosticKind::wgmma_divergent},
    {"is injected", DiagnosticKind::wgmma_wait_injected},
    {"wgmma", DiagnosticKind::wgmma_other},
    {"multicast", DiagnosticKind::multicast_on_other_target},
    {"ordered_metadata", DiagnosticKind::sparse_mma_unordered},
});

constexpr std::string_view no_such_file = ": No such file or directory";

DiagnosticKind kind_of_message(std::string_view message) {
    const auto matches = [&](const KindWords& row) { return message.contains(row.words); };
    if (message.starts_with("(C") || message.starts_with("Advisory") || message.contains("Performance Loss") ||
        message.starts_with("'setmaxnreg' ignored")) {
        const auto* row = std::ranges::find_if(remark_words, matches);
        return row == remark_words.end() ? DiagnosticKind::other_remark : row->kind;
    }
    if (message.starts_with("identifier \"") && message.contains("\" is undefined"))
        return DiagnosticKind::undefined_name;
    if (message.ends_with(no_such_file)) return DiagnosticKind::missing_header;
    const auto* row = std::ranges::find_if(message_words, matches);
    return row == message_words.end() ? DiagnosticKind::other : row->kind;
}

/// GCC 15 has single quotes where the others have double ones.
std::string_view first_quoted(std::string_view message) {
    const auto open = message.find_first_of("\"'");
    return open == std::string_view::npos ? "" : before(message.substr(open + 1), message.substr(open, 1));
}

std::string_view subject_in(std::string_view message, DiagnosticKind kind) {
    switch (kind) {
        case DiagnosticKind::missing_header:
            return message.ends_with(no_such_file) ? before(message, no_such_file) : first_quoted(message);
        case DiagnosticKind::undefined_name:
        case DiagnosticKind::redefined_macro: return first_quoted(message);
        case DiagnosticKind::cap_raised: return before(trim(after(message, "to lower bound of")), " ");
        default: return is_performance_remark(kind) ? before(after(message, "function '"), "'") : "";
    }
}

}  // namespace

void classify(Diagnostic& diagnostic) {
    diagnostic.kind = kind_of_message(diagnostic.message);
    diagnostic.subject = subject_in(diagnostic.message, diagnostic.kind);
    if (is_performance_remark(diagnostic.kind))
        diagnostic.ptx_line = leading_integer(after(diagnostic.message, "around line "));
}

bool log_has(std::string_view log, DiagnosticKind kind) {
    return std::ranges::any_of(message_words,
                               [&](const KindWords& row) { return row.kind == kind && log.contains(row.words); });
}

}  // namespace spillway
