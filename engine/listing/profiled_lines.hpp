#pragma once

#include "engine/listing/sass.hpp"

namespace spillway {

/// The listing with the lines by which a profile adds up counts and time. Where the source is PTX, those are the lines
/// that it was generated from, so that each has one row however many PTX instructions it became.
[[nodiscard]] Listing with_profiled_lines(Listing listing, const Build& build);

/// The kernel's SASS with those lines.
[[nodiscard]] Result<Listing> list_profiled_sass(const Toolchain& toolchain, const Build& build, const Kernel& kernel,
                                                 const std::stop_token& stop);

}  // namespace spillway
