#pragma once

#include <string_view>

#include "engine/listing/listing.hpp"

namespace spillway {

/// The kernel `symbol` and its callees, without line directives or comments. Empty if it is not defined.
[[nodiscard]] Listing list_ptx(const Build& build, const std::string& symbol);
/// The same for several, which reads the PTX once.
[[nodiscard]] std::vector<Listing> list_ptx(const Build& build, const std::vector<std::string>& symbols);

}  // namespace spillway
