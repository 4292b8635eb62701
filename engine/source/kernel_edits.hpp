#pragma once

#include <string>
#include <string_view>

#include "engine/base/result.hpp"
#include "engine/source/outline.hpp"

namespace spillway {

/// What is written into a kernel's definition. Every line keeps its number.
struct KernelEdit {
    std::string attribute;          // "__maxnreg__(96)", in place of any such attribute; empty for none
    bool spills_to_shared = false;  // CUDA 13's pragma, as the body's first statement
    bool operator==(const KernelEdit&) const = default;
};

/// Fails unless the text itself has exactly one definition of `kernel`, which may be empty if it is the only one.
[[nodiscard]] Result<std::string> edit_kernel(std::string text, std::string_view kernel, const KernelEdit& edit);

/// The header that defines `kernel`; empty if the source itself does, or if none plainly does.
[[nodiscard]] fs::path header_defining(const Source& source, const std::vector<fs::path>& include_folders,
                                       std::string_view kernel);

/// The same edit, in the source or in that header.
[[nodiscard]] Result<Source> edit_kernel(Source source, const std::vector<fs::path>& include_folders,
                                         std::string_view kernel, const KernelEdit& edit);

/// "__maxnreg__(96), spilling to shared"; empty for no edit.
[[nodiscard]] std::string to_string(const KernelEdit& edit);

}  // namespace spillway
