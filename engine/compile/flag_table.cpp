#include "engine/compile/flag_table.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

namespace table {

using enum Takes;
using enum FlagUse;

// clang-format off
constexpr auto compiler_flags = std::to_array<KnownFlag>({
    {"ftz", "", value, both}, {"prec-div", "", value, both}, {"prec-sqrt", "", value, both}, {"fmad", "", value, both},
    {"use_fast_math", "", nothing, both}, {"extra-device-vectorization", "", nothing, both},
    {"restrict", "", nothing, both}, {"device-debug", "G", nothing, both}, {"dopt", "", value, both},
    {"disable-warnings", "w", nothing, both}, {"diag-suppress", "", list, both}, {"diag-warn", "", list, both},
    {"diag-error", "", list, both}, {"maxrregcount", "", value, both}, {"ptxas-options", "Xptxas", list, both},
    {"Ofast-compile", "Ofc", value, both}, {"split-compile", "", value, both},
    {"extensible-whole-program", "ewp", nothing, both}, {"jump-table-density", "jtd", value, both},
    {"device-stack-protector", "", value, both}, {"generate-line-info", "lineinfo", nothing, both},
    {"gpu-architecture", "arch", value, both},
    {"optimize", "O", value, nvcc}, {"expt-relaxed-constexpr", "", nothing, nvcc},
    {"extended-lambda", "", nothing, nvcc}, {"expt-extended-lambda", "", nothing, nvcc},
    {"ftemplate-depth", "", value, nvcc}, {"allow-unsupported-compiler", "", nothing, nvcc},
    {"static-global-template-stub", "", value, nvcc}, {"device-entity-has-hidden-visibility", "", value, nvcc},
    {"generate-code", "gencode", value, picks_nvcc}, {"compiler-options", "Xcompiler", list, picks_nvcc},
    {"default-stream", "", value, picks_nvcc}, {"keep-device-functions", "", nothing, picks_nvcc},
    {"no-host-device-initializer-list", "nohdinitlist", nothing, picks_nvcc},
    {"no-host-device-move-forward", "nohdmoveforward", nothing, picks_nvcc},
    {"compile-as-tools-patch", "astoolspatch", nothing, picks_nvcc}, {"sanitize", "", value, picks_nvcc},
    {"device-as-default-execution-space", "default-device", nothing, picks_nvrtc},
    {"device-int128", "", nothing, picks_nvrtc}, {"device-float128", "", nothing, picks_nvrtc},
    {"builtin-move-forward", "", value, picks_nvrtc}, {"builtin-initializer-list", "", value, picks_nvrtc},
    {"minimal", "", nothing, picks_nvrtc}, {"no-source-include", "", nothing, picks_nvrtc},
    {"define-macro", "D", list, own}, {"undefine-macro", "U", list, own}, {"include-path", "I", list, own},
    {"system-include", "isystem", list, own}, {"pre-include", "include", list, own}, {"std", "", value, own},
    {"relocatable-device-code", "rdc", value, own}, {"device-c", "dc", nothing, own}, {"device-w", "dw", nothing, own},
    {"gpu-code", "code", list, own}, {"options-file", "optf", list, own},
    {"compile", "c", nothing, routine}, {"output-file", "o", value, routine}, {"x", "", value, routine},
    {"generate-dependencies-with-compile", "MD", nothing, routine},
    {"generate-nonsystem-dependencies-with-compile", "MMD", nothing, routine},
    {"dependency-output", "MF", value, routine}, {"dependency-target-name", "MT", value, routine},
    {"generate-dependency-targets", "MP", nothing, routine}, {"forward-unknown-to-host-compiler", "", nothing, routine},
    {"forward-unknown-to-host-linker", "", nothing, routine}, {"forward-unknown-opts", "", nothing, routine},
    {"cubin", "", nothing, routine}, {"ptx", "", nothing, routine}, {"fatbin", "", nothing, routine},
    {"m64", "", nothing, routine}, {"machine", "m", value, routine},
    {"compiler-bindir", "ccbin", value, harmless}, {"archiver-binary", "arbin", value, harmless},
    {"output-directory", "odir", value, harmless}, {"library", "l", list, harmless},
    {"library-path", "L", list, harmless}, {"linker-options", "Xlinker", list, harmless},
    {"archive-options", "Xarchive", list, harmless}, {"nvlink-options", "Xnvlink", list, harmless},
    {"Xfatbin", "", list, harmless}, {"cudart", "", value, harmless}, {"cudadevrt", "", value, harmless},
    {"debug", "g", nothing, harmless}, {"profile", "pg", nothing, harmless}, {"shared", "", nothing, harmless},
    {"threads", "t", value, harmless}, {"verbose", "v", nothing, harmless}, {"keep", "", nothing, harmless},
    {"save-temps", "", nothing, harmless}, {"keep-dir", "", value, harmless}, {"time", "", value, harmless},
    {"run", "", nothing, harmless}, {"run-args", "", list, harmless}, {"fdevice-time-trace", "", value, harmless},
    {"ftemplate-backtrace-limit", "", value, harmless}, {"optimization-info", "opt-info", list, harmless},
    {"resource-usage", "res-usage", nothing, harmless}, {"source-in-ptx", "src-in-ptx", nothing, harmless},
    {"Werror", "", list, harmless}, {"entries", "e", list, harmless}, {"no-compress", "", nothing, harmless},
    {"compress-mode", "", value, harmless}, {"frandom-seed", "", value, harmless},
    {"brief-diagnostics", "brief-diag", value, harmless}, {"display-error-number", "err-no", nothing, harmless},
    {"no-display-error-number", "no-err-no", nothing, harmless}, {"objdir-as-tempdir", "objtemp", nothing, harmless},
    {"no-exceptions", "noeh", nothing, harmless},
    {"dlink-time-opt", "dlto", nothing, unsupported}, {"lto", "", nothing, unsupported},
    {"gen-opt-lto", "", nothing, unsupported}, {"split-compile-extended", "", value, unsupported},
    {"libdevice-directory", "ldir", value, unsupported}, {"target-directory", "target-dir", value, unsupported},
    {"dont-use-profile", "noprof", nothing, unsupported}, {"Xcicc", "", list, unsupported},
    {"Xcudafe", "", list, unsupported}, {"optix-ir", "", nothing, unsupported},
});

constexpr auto ptxas_flags = std::to_array<KnownFlag>({
    {"opt-level", "O", value, both}, {"Ofast-compile", "Ofc", value, both},
    {"allow-expensive-optimizations", "", value, both}, {"def-load-cache", "dlcm", value, both},
    {"def-store-cache", "dscm", value, both}, {"force-load-cache", "flcm", value, both},
    {"force-store-cache", "fscm", value, both}, {"maxrregcount", "", value, both},
    {"device-function-maxrregcount", "func-maxrregcount", value, both}, {"maxntid", "", value, both},
    {"minnctapersm", "", value, both}, {"override-directive-values", "", nothing, both},
    {"register-usage-level", "regUsageLevel", value, both}, {"fmad", "", value, both},
    {"device-debug", "g", nothing, both}, {"device-stack-protector", "", value, both},
    {"disable-optimizer-constants", "disable-optimizer-consts", nothing, both},
    {"dont-merge-basicblocks", "no-bb-merge", nothing, both}, {"legacy-bar-warp-wide-behavior", "", nothing, both},
    {"make-errors-visible-at-exit", "", nothing, both}, {"optimize-float-atomics", "opt-fp-atomics", nothing, both},
    {"position-independent-code", "pic", value, both}, {"return-at-end", "ret-end", nothing, both},
    {"sp-bounds-check", "", nothing, both}, {"sanitize", "", value, both},
    {"g-tensor-memory-access-check", "g-tmem-access-check", nothing, both},
    {"gno-tensor-memory-access-check", "gno-tmem-access-check", nothing, both},
    {"disable-warnings", "w", nothing, both}, {"warn-on-spills", "warn-spills", nothing, both},
    {"warn-on-local-memory-usage", "warn-lmem-usage", nothing, both},
    {"warn-on-double-precision-use", "warn-double-usage", nothing, both}, {"verbose", "v", nothing, both},
    {"warning-as-error", "Werror", nothing, harmless}, {"generate-line-info", "lineinfo", nothing, harmless},
    {"output-file", "o", value, harmless}, {"split-compile", "", value, harmless},
    {"suppress-stack-size-warning", "", nothing, harmless}, {"suppress-double-demote-warning", "", nothing, harmless},
    {"suppress-debug-info", "", nothing, harmless}, {"suppress-sparse-mma-advisory-info", "", nothing, harmless},
});

constexpr auto host_flags = std::to_array<std::string_view>({
    "-fopenmp", "-pthread", "-funsigned-char", "-fsigned-char", "-fno-unsigned-char", "-fno-signed-char",
    "-fshort-enums", "-fshort-wchar", "-fexceptions", "-fno-exceptions", "-frtti", "-fno-rtti", "-ffast-math",
    "-fpermissive", "-fms-extensions", "-O0", "-O1", "-O2", "-O3", "-Os", "-Og", "-Ofast",
});
// clang-format on

}  // namespace table

const KnownFlag* find_flag(std::span<const KnownFlag> table, std::string_view name) {
    const auto found = std::ranges::find_if(
        table, [&](const KnownFlag& flag) { return !name.empty() && (flag.name == name || flag.short_name == name); });
    return found == table.end() ? nullptr : &*found;
}

}  // namespace

const KnownFlag* compiler_flag(std::string_view name) {
    return find_flag(table::compiler_flags, name);
}

const KnownFlag* ptxas_flag(std::string_view name) {
    return find_flag(table::ptxas_flags, name);
}

bool is_kept_host_flag(std::string_view flag) {
    const auto is_plain = [](char c) { return is_identifier_char(c) || std::string_view("-.=").contains(c); };
    return std::ranges::contains(table::host_flags, flag) ||
           (flag.starts_with("-m") && std::ranges::all_of(flag, is_plain));
}

std::string_view flag_name(std::string_view flag) {
    if (!flag.starts_with('-')) return {};
    return before(flag.substr(flag.starts_with("--") ? 2 : 1), "=");
}

}  // namespace spillway
