#pragma once

#include "engine/source/outline.hpp"

namespace spillway {

/// Refuses a source whose macros or includes run away, which would keep a compiler busy until its time or memory ran
/// out. It runs the preprocessor on the source and its local headers, and leaves out whatever depends on a
/// condition that it cannot decide. `defined` are the macros that the options give.
[[nodiscard]] Result<> check_expansion(const Source& source, const std::vector<Constant>& defined,
                                       const std::vector<fs::path>& include_folders);

}  // namespace spillway
