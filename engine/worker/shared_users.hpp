#pragma once

#include <set>

#include "engine/compile/build.hpp"
#include "engine/source/outline.hpp"

namespace spillway {

/// nvlink gives a device function's __shared__ variable one offset in every kernel that uses it, so a kernel of another
/// file can add padding to this one's.

/// The functions and variables by which another file could reach such a variable of `build`: those that have it, and
/// the functions of the source's headers that name those.
[[nodiscard]] std::set<std::string> names_sharing_memory(const Build& build, const Source& source);

}  // namespace spillway
