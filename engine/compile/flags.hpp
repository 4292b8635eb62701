#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/compile/options.hpp"

namespace spillway {

/// What `CompileOptions::flags` may hold, and what it comes to. Each flag is one word, with any value after "=".

/// Flags can come from a stranger's file, and nvcc has some that run programs or write files. So only those known
/// to do neither are let through.
[[nodiscard]] Result<> check_flag(std::string_view flag);

/// The compiler that the flags call for; `automatic` if either will do.
[[nodiscard]] Compiler compiler_for_flags(const CompileOptions& options);
/// Fails if a flag is NVRTC's alone.
[[nodiscard]] Result<> check_flags_for_nvcc(const CompileOptions& options);

/// The cap that the flags set. With `options.cap` equal to it the code is as built: the flags are passed as they are,
/// so __launch_bounds__ and __maxnreg__ still win. Any other cap, or none, takes their place.
[[nodiscard]] Cap built_cap(const CompileOptions& options);

/// A real architecture, and the virtual one whose PTX is assembled for it.
struct CodeTarget {
    Arch ptx;
    Arch real;
    bool operator==(const CodeTarget&) const = default;
};

/// Reads the value of a -gencode. Code that is only PTX counts as its own real architecture. Empty if it is not one.
[[nodiscard]] std::vector<CodeTarget> parse_gencode(std::string_view value);
[[nodiscard]] std::string gencode_flag(const CodeTarget& target);
[[nodiscard]] std::vector<CodeTarget> built_targets(const CompileOptions& options);

/// The architecture to compile for where none is chosen. With a GPU, given by its capability, that is the flags' best
/// target that runs on it, or else its own. With none it is their target nearest to sm_90.
[[nodiscard]] Arch default_arch(const CompileOptions& options, std::optional<int> capability);
/// The same for a source. PTX is assembled for the GPU if its .target allows that, and otherwise for that target.
[[nodiscard]] Arch default_arch(std::string_view source, const CompileOptions& options, std::optional<int> capability);
/// Whose PTX `options.arch` is made from.
[[nodiscard]] Arch ptx_arch(const CompileOptions& options);

/// The flags for everything in `options` but the architecture, the defines and the headers.
[[nodiscard]] std::vector<std::string> code_flags(const CompileOptions& options, Compiler compiler);

/// What `code_flags` comes to for ptxas alone.
[[nodiscard]] std::vector<std::string> ptxas_flags(const CompileOptions& options);
[[nodiscard]] CompileOptions without_ptxas_flags(CompileOptions options);

}  // namespace spillway
