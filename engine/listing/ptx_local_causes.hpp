#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "engine/listing/listing.hpp"

namespace spillway {

/// Why each load and store of a function that is known to go to local memory does so, by its line of the PTX.
/// `lines` are those of the whole PTX.
[[nodiscard]] std::map<int, LocalCause> local_causes_in_ptx(std::string_view symbol, const PtxFunction& function,
                                                            const std::vector<std::string_view>& lines);

}  // namespace spillway
