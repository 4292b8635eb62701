#pragma once

#include <vector>

#include "engine/compile/options.hpp"
#include "engine/experiment/editing.hpp"
#include "engine/experiment/form.hpp"

namespace spillway {

/// Reads [compile].
[[nodiscard]] CompileOptions read_compile_options(Form& form);

/// The edits that make [compile] say `options`, apart from the choice of compiler, in a file in `folder`.
[[nodiscard]] std::vector<Edit> edits_for(const CompileOptions& options, const fs::path& folder);

}  // namespace spillway
