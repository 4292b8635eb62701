#pragma once

#include "engine/compile/options.hpp"

namespace spillway {

/// "--use_fast_math -DTILE=16": the options that change the code, but for the architecture and the include folders.
/// The defines are in the order of their names.
[[nodiscard]] std::string options_text(CompileOptions options, Compiler compiler);

}  // namespace spillway
