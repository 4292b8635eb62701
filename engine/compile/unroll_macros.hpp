#pragma once

#include <optional>
#include <vector>

#include "engine/compile/backend.hpp"

namespace spillway {

/// NVRTC expands macros in `#pragma unroll`, but the preprocessor that nvcc runs does not.

/// The job with those pragmas written so that they are expanded, in each file where `errors` blame one. None if they
/// blame none.
[[nodiscard]] std::optional<CompileJob> with_expanded_pragmas(CompileJob job, const std::vector<Diagnostic>& errors);

/// What the new text needs defined.
[[nodiscard]] std::vector<Define> pragma_macros();

}  // namespace spillway
