#pragma once

#include <string_view>

#include "engine/listing/listing.hpp"

namespace spillway {

/// The kernel `symbol` and its callees, without line directives or comments. Empty if it is not defined.
[[nodiscard]] Listing list_ptx(std::string_view ptx, const std::string& symbol, std::string_view unit_path);

}  // namespace spillway
