#pragma once

#include <string_view>

#include "engine/source/signature.hpp"

namespace spillway {

/// The parameters and variables of a PTX file, as far as its declarations, its mangled names and its loads tell.
[[nodiscard]] Interface read_ptx_interface(std::string_view ptx);

}  // namespace spillway
