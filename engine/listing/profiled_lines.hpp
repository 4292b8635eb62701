#pragma once

#include "engine/listing/listing.hpp"

namespace spillway {

/// The listing with the lines by which a profile adds up counts and time. Where the source is PTX, those are the lines
/// that it was generated from, so that each has one row however many PTX instructions it became.
[[nodiscard]] Listing with_profiled_lines(Listing listing, const Build& build);

}  // namespace spillway
