#include "engine/compile/flags.hpp"

#include <algorithm>

#include "engine/base/text.hpp"
#include "engine/compile/flag_table.hpp"
#include "engine/ptx/header.hpp"

namespace spillway {
namespace {

bool is_plain_value(std::string_view value) {
    return !value.empty() && !value.starts_with('-') &&
           std::ranges::all_of(value, [](char c) { return is_identifier_char(c) || c == ',' || c == '-'; });
}

bool is_level(std::string_view flag) {
    return flag.size() == 3 && flag.starts_with("-O") && flag[2] >= '0' && flag[2] <= '3';
}

const KnownFlag* entry_for(std::string_view flag) {
    return compiler_flag(is_level(flag) ? "O" : flag_name(flag));
}

bool has_name(std::string_view flag, std::string_view name) {
    const KnownFlag* known = entry_for(flag);
    return known != nullptr && known->name == name;
}

bool has_use(std::string_view flag, FlagUse use) {
    const KnownFlag* known = entry_for(flag);
    return known != nullptr && known->use == use;
}

/// One that lacked its value would take the next argument for it.
bool is_passed_on(std::string_view flag, const KnownFlag* known) {
    if (is_level(flag)) return true;
    if (known == nullptr || known->use > FlagUse::picks_nvrtc) return false;
    return known->takes == Takes::nothing ? !flag.contains('=') : is_plain_value(after(flag, "="));
}

bool is_safe(std::string_view flag) {
    const auto value = after(flag, "=");
    if (flag.starts_with("-U")) return is_identifier(flag.substr(2));
    if (has_name(flag, "ptxas-options"))
        return std::ranges::all_of(split(value, ','), [](std::string_view inner) {
            return is_passed_on(inner, ptxas_flag(flag_name(inner)));
        });
    if (has_name(flag, "compiler-options")) return is_kept_host_flag(value);
    if (has_name(flag, "generate-code")) return !parse_gencode(value).empty();
    if (has_name(flag, "gpu-architecture")) return parse_arch(value).has_value();
    return is_passed_on(flag, entry_for(flag));
}

/// ptxas's flags one at a time, since NVRTC does not split them.
std::vector<std::string> single_flags(const CompileOptions& options) {
    std::vector<std::string> flags;
    for (const std::string& flag : options.flags) {
        if (!has_name(flag, "ptxas-options")) flags.push_back(flag);
        if (!has_name(flag, "ptxas-options")) continue;
        for (const auto inner : split(after(flag, "="), ',')) flags.push_back(fmt("{}={}", before(flag, "="), inner));
    }
    return flags;
}

bool is_for_ptxas(std::string_view flag, std::string_view name) {
    const KnownFlag* inner = has_name(flag, "ptxas-options") ? ptxas_flag(flag_name(after(flag, "="))) : nullptr;
    return inner != nullptr && inner->name == name;
}

bool sets_cap(std::string_view flag) {
    return has_name(flag, "maxrregcount") || is_for_ptxas(flag, "maxrregcount");
}

bool is_always_on(std::string_view flag) {
    return has_name(flag, "generate-line-info") || is_for_ptxas(flag, "verbose");
}

bool sets_target(std::string_view flag) {
    return has_name(flag, "generate-code") || has_name(flag, "gpu-architecture");
}

}  // namespace

Result<> check_flag(std::string_view flag) {
    if (is_safe(flag)) return {};
    return bad_input(
        fmt("The flag '{}' is not one that Spillway passes on, since some flags run programs or write files. Write a "
            "flag and its value as one word, such as --fmad=false or -Xptxas=-O2; docs/compiling.md lists them.",
            flag));
}

Compiler compiler_for_flags(const CompileOptions& options) {
    const auto any = [&](FlagUse use) {
        return std::ranges::any_of(options.flags, [&](const std::string& flag) { return has_use(flag, use); });
    };
    return any(FlagUse::picks_nvrtc)  ? Compiler::nvrtc
           : any(FlagUse::picks_nvcc) ? Compiler::nvcc
                                      : Compiler::automatic;
}

Result<> check_flags_for_nvcc(const CompileOptions& options) {
    for (const std::string& flag : options.flags)
        if (has_use(flag, FlagUse::picks_nvrtc))
            return bad_input(fmt("{} is an option of NVRTC, which nvcc does not have. Use --compiler nvrtc.", flag));
    return {};
}

Cap built_cap(const CompileOptions& options) {
    Cap own;  // nvcc gives ptxas its own after those that it forwards
    Cap forwarded;
    for (const std::string& flag : single_flags(options)) {
        if (!sets_cap(flag)) continue;
        const std::string_view value = std::string_view(flag).substr(flag.rfind('=') + 1);
        const Cap cap = value == "archmin" ? lowest_cap : to_integer(value);
        (has_name(flag, "maxrregcount") ? own : forwarded) = cap > 0 ? cap : std::nullopt;
    }
    return own ? own : forwarded;
}

std::vector<CodeTarget> parse_gencode(std::string_view value) {
    std::string plain(value);
    std::erase_if(plain, [](char c) { return std::string_view("[]\"\\ ").contains(c); });
    const auto ptx = parse_arch(before(after(plain, "arch="), ","));
    if (!ptx) return {};
    std::vector<CodeTarget> targets;
    for (const auto code : split(before(after(plain, "code="), ",arch="), ',')) {
        const auto real = parse_arch(replace_all(code, "lto_", "sm_"));
        if (!real) return {};
        if (!code.starts_with("compute_")) targets.push_back({*ptx, *real});
    }
    if (targets.empty()) targets.push_back({*ptx, *ptx});
    return targets;
}

std::string gencode_flag(const CodeTarget& target) {
    return fmt("-gencode=arch={},code={}", target.ptx.virtual_name(), target.real.name());
}

std::vector<CodeTarget> built_targets(const CompileOptions& options) {
    std::vector<CodeTarget> targets;
    for (const std::string& flag : options.flags) {
        if (!sets_target(flag)) continue;
        if (const auto arch = parse_arch(after(flag, "="))) targets.push_back({*arch, *arch});
        for (const CodeTarget& target : parse_gencode(after(flag, "="))) targets.push_back(target);
    }
    return targets;
}

Arch default_arch(const CompileOptions& options, std::optional<int> capability) {
    Arch usual{capability.value_or(Arch{}.capability)};
    auto targets = built_targets(options);
    if (capability) std::erase_if(targets, [&](const CodeTarget& each) { return !each.real.runs_on(*capability); });
    if (targets.empty()) return usual;
    return std::ranges::min(targets, {},
                            [&](const CodeTarget& each) {
                                return std::pair(std::abs(each.real.capability - usual.capability),
                                                 each.real.suffix.empty());
                            })
        .real;
}

Arch default_arch(std::string_view source, const CompileOptions& options, std::optional<int> capability) {
    constexpr int oldest_capability = 75;  // that CUDA 13 assembles for
    const auto target = parse_arch(ptx_target(source));
    if (!target) return default_arch(options, capability);
    if (!target->suffix.empty()) return *target;
    return {std::max(target->capability, capability.value_or(oldest_capability))};
}

Arch ptx_arch(const CompileOptions& options) {
    const auto targets = built_targets(options);
    const auto own = std::ranges::find(targets, options.arch, &CodeTarget::real);
    return own == targets.end() ? options.arch : own->ptx;
}

std::vector<std::string> code_flags(const CompileOptions& options, Compiler compiler) {
    std::vector<std::string> flags;
    const bool is_as_built = options.cap == built_cap(options);
    if (!is_as_built && options.cap && *options.cap <= max_registers) {
        flags.push_back(fmt("--maxrregcount={}", *options.cap));
        // Without this, __launch_bounds__ and __maxnreg__ silently beat the cap.
        flags.emplace_back("--ptxas-options=--override-directive-values");
    }
    if (!options.standard.empty()) flags.push_back("--std=" + options.standard);
    if (options.fast_math) flags.emplace_back("--use_fast_math");
    if (options.relocatable) flags.emplace_back("--relocatable-device-code=true");
    for (std::string& flag : single_flags(options)) {
        const bool is_skipped =
            compiler != Compiler::nvcc && (has_use(flag, FlagUse::nvcc) || has_use(flag, FlagUse::picks_nvcc));
        if (is_skipped || is_always_on(flag) || sets_target(flag) || (sets_cap(flag) && !is_as_built)) continue;
        flags.push_back(std::move(flag));
    }
    return flags;
}

std::vector<std::string> ptxas_flags(const CompileOptions& options) {
    std::vector<std::string> flags;
    for (const std::string& flag : code_flags(options, Compiler::ptxas)) {
        if (has_name(flag, "ptxas-options")) flags.emplace_back(after(flag, "="));
        if (has_name(flag, "maxrregcount") || has_name(flag, "fmad")) flags.push_back(flag);
    }
    if (options.relocatable) flags.emplace_back("--compile-only");
    return flags;
}

CompileOptions without_ptxas_flags(CompileOptions options) {
    std::erase_if(options.flags, [](const std::string& flag) { return has_name(flag, "ptxas-options"); });
    return options;
}

}  // namespace spillway
