#pragma once

#include <map>

#include "engine/base/hash.hpp"
#include "engine/source/outline.hpp"

namespace spillway {

/// A hash of the text of each of a source's own headers.
using HeaderHashes = std::map<fs::path, StoredHash>;

[[nodiscard]] HeaderHashes hashes_of(const Source& source, const std::vector<Header>& headers);

/// Whether a header that both know has changed. Results from another machine have other paths, and say nothing.
[[nodiscard]] bool differ(const HeaderHashes& a, const HeaderHashes& b);

}  // namespace spillway
