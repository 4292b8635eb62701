#include "engine/listing/profiled_lines.hpp"

namespace spillway {

Listing with_profiled_lines(Listing listing, const Build& build) {
    if (build.compiler != Compiler::ptxas) return listing;
    for (ListingLine& line : listing) {
        if (line.location().header.empty()) continue;
        Location generating = line.location();
        generating.source_line = 0;
        line.origin = std::make_shared<const std::vector<Location>>(1, generating);
    }
    return listing;
}

Result<Listing> list_profiled_sass(const Toolchain& toolchain, const Build& build, const Kernel& kernel,
                                   const std::stop_token& stop) {
    SPILLWAY_LET(listing, list_sass(toolchain, build, kernel, stop));
    return with_profiled_lines(std::move(listing), build);
}

}  // namespace spillway
