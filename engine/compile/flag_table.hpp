#pragma once

#include <string_view>

namespace spillway {

/// What is known of each option of nvcc, NVRTC, ptxas and the host compiler.

enum class Takes { nothing, value, list };

enum class FlagUse {
    // These are passed on:
    both,
    nvcc,        // NVRTC needs none of it, and skips it
    picks_nvcc,  // NVRTC lacks it, and skips it if it is chosen all the same
    picks_nvrtc,
    // These are read, and passed on in another form:
    own,
    // These are left out:
    routine,      // names the input, the output or what kind of output it is
    harmless,     // cannot change device code; some run programs or write files
    unsupported,  // can change device code
};

struct KnownFlag {
    std::string_view name;  // without dashes
    std::string_view short_name;
    Takes takes = Takes::nothing;
    FlagUse use = FlagUse::harmless;
};

/// By either name. Null if it is not known.
[[nodiscard]] const KnownFlag* compiler_flag(std::string_view name);
[[nodiscard]] const KnownFlag* ptxas_flag(std::string_view name);

/// Whether a flag of the host compiler can change device code, through its macros or its types, and can do no harm.
[[nodiscard]] bool is_kept_host_flag(std::string_view flag);

/// "fmad" for "--fmad=false"; empty if it is no flag.
[[nodiscard]] std::string_view flag_name(std::string_view flag);

}  // namespace spillway
