#pragma once

#include <string_view>

#include "engine/base/result.hpp"
#include "engine/source/signature.hpp"

namespace spillway {

/// Reads names and types from the PTX of a debug (-G) compile. The compiler has by then resolved every macro,
/// typedef and template argument and laid out every struct, which reading the source could only approximate.
[[nodiscard]] Result<Interface> read_interface(std::string_view debug_ptx);

}  // namespace spillway
