#pragma once

#include "engine/base/names.hpp"
#include "engine/syntax/source_edit.hpp"

/// A Python script with CUDA in its strings is compiled as that CUDA alone, each part on the line where the script has
/// it. The script is only read, never run. For any other file, the stored text is the compiled text.
namespace spillway {

[[nodiscard]] bool is_python(const fs::path& path);
[[nodiscard]] bool has_cuda_strings(std::string_view script);

/// Where the script may compile something else than that CUDA, the compiler gives a warning that starts so.
inline constexpr std::string_view script_doubt_start = "These figures may not be those of the script. ";

[[nodiscard]] std::string compiled_text(const fs::path& path, std::string_view stored);

/// The same edits, of the stored text. Each must lie within one string.
[[nodiscard]] Result<std::vector<SourceEdit>> stored_edits(const fs::path& path, std::string_view stored,
                                                           std::vector<SourceEdit> edits);

/// The stored text, changed so that it compiles as `compiled`.
[[nodiscard]] Result<std::string> stored_text(const fs::path& path, std::string_view stored, std::string_view compiled);

/// What a script compiles its strings with.
enum class PythonCompiler { unknown, cupy, load_inline, pycuda };

struct PythonBuild {
    PythonCompiler compiler = PythonCompiler::unknown;
    std::vector<std::string> flags;
};

/// Reads it back from a script's compiled text, whose last line states it.
[[nodiscard]] PythonBuild python_build_of(std::string_view compiled);

}  // namespace spillway
