#include "engine/compile/options.hpp"

#include <algorithm>
#include <array>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

struct KnownFlag {
    std::string_view name;  // without dashes or a value
    bool nvcc_only = false;
};

constexpr auto known_flags = std::to_array<KnownFlag>({
    {"ftz"},
    {"prec-div"},
    {"prec-sqrt"},
    {"fmad"},
    {"use_fast_math"},
    {"extra-device-vectorization"},
    {"restrict"},
    {"G"},
    {"device-debug"},
    {"dopt"},
    {"w"},
    {"disable-warnings"},
    {"diag-suppress"},
    {"diag-warn"},
    {"diag-error"},
    {"O0", true},
    {"O1", true},
    {"O2", true},
    {"O3", true},
    {"expt-relaxed-constexpr", true},
    {"extended-lambda", true},
    {"expt-extended-lambda", true},
});

constexpr auto known_ptxas_flags = std::to_array<std::string_view>(
    {"O0", "O1", "O2", "O3", "opt-level", "dlcm", "dscm", "def-load-cache", "def-store-cache", "register-usage-level",
     "allow-expensive-optimizations", "warn-on-spills", "warn-spills", "warn-on-local-memory-usage", "warn-lmem-usage",
     "warn-on-double-precision-use", "warn-double-usage", "v", "verbose"});

std::string_view flag_name(std::string_view flag) {
    if (!flag.starts_with('-')) return {};
    return before(flag.substr(flag.starts_with("--") ? 2 : 1), "=");
}

bool is_always_on(std::string_view flag) {
    return flag == "-lineinfo" || flag == "--generate-line-info";
}

bool is_plain_value(std::string_view value) {
    return std::ranges::all_of(value, [](char c) { return is_identifier_char(c) || c == ','; });
}

bool is_safe(std::string_view flag) {
    const auto name = flag_name(flag);
    const auto value = after(flag, "=");
    if (name == "Xptxas" || name == "ptxas-options")
        return std::ranges::all_of(split(value, ','), [](std::string_view inner) {
            return std::ranges::contains(known_ptxas_flags, flag_name(inner)) && is_plain_value(after(inner, "="));
        });
    if (is_always_on(flag)) return true;
    if (flag.starts_with("-U")) return is_identifier(flag.substr(2));
    return std::ranges::contains(known_flags, name, &KnownFlag::name) && is_plain_value(value);
}

}  // namespace

std::string Arch::name() const {
    return fmt("sm_{}{}", capability, suffix);
}

Result<Arch> parse_arch(std::string_view text) {
    std::string_view digits = text.starts_with("sm_") ? text.substr(3) : "";
    const std::string suffix(digits.ends_with('a') || digits.ends_with('f') ? digits.substr(digits.size() - 1) : "");
    digits.remove_suffix(suffix.size());
    if (const auto capability = to_integer(digits); capability && *capability >= 10) return Arch{*capability, suffix};
    return bad_input(fmt("'{}' is not an architecture. Write one such as sm_80 or sm_90a.", text));
}

Result<Define> parse_define(std::string_view text) {
    const auto name = trim(before(text, "="));
    if (!is_identifier(name) || text.find_first_of("\r\n") != std::string_view::npos || text.ends_with('\\'))
        return bad_input(fmt("'{}' is not a define. Write NAME or NAME=VALUE, on one line.", text));
    return Define{std::string(name), text.contains('=') ? std::string(trim(after(text, "="))) : "1"};
}

std::string to_string(const std::vector<Define>& defines) {
    std::vector<std::string> parts;
    parts.reserve(defines.size());
    for (const Define& define : defines) parts.push_back(define.name + "=" + define.value);
    return join(parts, " ");
}

void set_defines(std::vector<Define>& defines, const std::vector<Define>& more) {
    for (const Define& define : more) {
        std::erase_if(defines, [&](const Define& old) { return old.name == define.name; });
        defines.push_back(define);
    }
}

Result<> check_flag(std::string_view flag) {
    if (is_safe(flag)) return {};
    return bad_input(
        fmt("The flag '{}' is not one that Spillway passes on, since some flags run programs or write files. Write a "
            "flag and its value as one word, such as --fmad=false or -Xptxas=-O2; docs/compiling.md lists them.",
            flag));
}

Result<> check_options(const CompileOptions& options) {
    for (const auto& flag : options.flags) SPILLWAY_TRY(check_flag(flag));
    for (const auto& define : options.defines) SPILLWAY_TRY(parse_define(define.name + "=" + define.value));
    SPILLWAY_TRY(parse_arch(options.arch.name()));
    if (!options.standard.empty() && !(options.standard.starts_with("c++") && to_integer(options.standard.substr(3))))
        return bad_input(fmt("'{}' is not a language standard. Write one such as c++17 or c++20.", options.standard));
    if (options.cap && *options.cap < 1) return bad_input("A cap is a number of registers, 1 or more.");
    return {};
}

std::vector<std::string> code_flags(const CompileOptions& options, Compiler compiler) {
    std::vector<std::string> flags;
    if (options.cap && *options.cap <= max_registers) {
        flags.push_back(fmt("--maxrregcount={}", *options.cap));
        // Without this, __launch_bounds__ and __maxnreg__ silently beat the cap.
        flags.emplace_back("--ptxas-options=--override-directive-values");
    }
    if (!options.standard.empty()) flags.push_back("--std=" + options.standard);
    if (options.fast_math) flags.emplace_back("--use_fast_math");
    if (options.relocatable) flags.emplace_back("--relocatable-device-code=true");
    for (const auto& flag : options.flags) {
        if (is_always_on(flag)) continue;
        const auto* known = std::ranges::find(known_flags, flag_name(flag), &KnownFlag::name);
        if (compiler == Compiler::nvcc || known == known_flags.end() || !known->nvcc_only) flags.push_back(flag);
    }
    return flags;
}

}  // namespace spillway
