#pragma once

#include <string>
#include <vector>

#include "engine/compile/options.hpp"
#include "engine/compile/toolchain.hpp"
#include "engine/source/outline.hpp"

namespace spillway {

/// Why the compiler could not include `name`, and what to do: the package that has it, if that is known.
[[nodiscard]] std::string explain_missing_header(const std::string& name, const Source& source,
                                                 const CompileOptions& options, const Toolchain& toolchain);

}  // namespace spillway
