#pragma once

#include <string_view>
#include <vector>

#include "engine/compile/build.hpp"
#include "engine/compile/toolchain.hpp"

namespace spillway {

inline constexpr std::size_t max_diagnostics = 200;

/// Reads the messages of NVRTC, nvcc, its host preprocessor and ptxas. `source` is what they call `unit_path`;
/// `ptx` places the errors that ptxas finds in inline assembly.
[[nodiscard]] std::vector<Diagnostic> parse_diagnostics(std::string_view log, const Source& source,
                                                        std::string_view unit_path, std::string_view ptx = {});

[[nodiscard]] std::vector<std::string> undefined_names(const std::vector<Diagnostic>& diagnostics);

/// Adds what the compiler does not say: damage from pasting, the list of undefined names, where to get a missing
/// header, a file with no kernel.
void add_hints(Build& build, const Source& source, const Toolchain& toolchain);

/// Whether NVRTC failed over host code or a host header, which nvcc would take.
[[nodiscard]] bool needs_nvcc(const Build& nvrtc_build);

}  // namespace spillway
