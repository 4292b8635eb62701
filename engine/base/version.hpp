#pragma once

#include <string>

namespace spillway {

/// "0.3.0+e37d9c5": the release, and the commit if it was built from a git checkout.
[[nodiscard]] std::string version();

}  // namespace spillway
