#pragma once

#include <string>
#include <vector>

#include "engine/system/files.hpp"

/// Which compiler a project's command calls. Nothing that it names is run.
namespace spillway {

enum class CompilerKind {
    host,  // it makes no device code
    nvcc,
    nvcc_wrapper,  // such as Kokkos's, or the host compiler's name with nvcc's flags
    other,         // clang, nvc++, or any whose output has device code
};

struct CommandCompiler {
    CompilerKind kind = CompilerKind::host;
    fs::path program;  // past any launcher, such as ccache; a bare name if it is looked for on PATH
};

[[nodiscard]] CommandCompiler compiler_of(const std::vector<std::string>& words, const fs::path& folder,
                                          const fs::path& source, const fs::path& output);

/// "12.4.131", read from the program's file. Empty if that does not tell.
[[nodiscard]] std::string version_of_nvcc(const fs::path& nvcc);

/// The nvcc that the command comes to. Empty if it gives only a name, which is not on PATH here.
[[nodiscard]] fs::path nvcc_of(const CommandCompiler& compiler);

}  // namespace spillway
