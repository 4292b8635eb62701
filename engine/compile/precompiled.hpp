#pragma once

#include <functional>
#include <string>

#include "engine/compile/backend.hpp"

namespace spillway {

/// Compiles `text` in the source's place, with one more flag unless that is empty.
using CompileText = std::function<CompilerOutput(const std::string& text, const std::string& flag)>;

/// Gives what `compile` would give for the job's source. The first call for a preamble also precompiles it, into the
/// working folder, and later ones start from there. `variant` is whatever else the headers depend on.
[[nodiscard]] CompilerOutput compile_precompiled(const CompileJob& job, const std::string& variant,
                                                 const CompileText& compile);

}  // namespace spillway
