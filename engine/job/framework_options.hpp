#pragma once

#include "engine/compile/options.hpp"
#include "engine/source/outline.hpp"

namespace spillway {

/// The options that PyTorch, CuPy or PyCUDA would compile this source with; none for any other source. `own` are the
/// user's and the project's, which may name PyTorch's headers already.
[[nodiscard]] CompileOptions framework_options(const Source& source, const CompileOptions& own);

}  // namespace spillway
