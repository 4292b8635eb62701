#pragma once

#include <map>

#include "engine/source/outline.hpp"

namespace spillway {

/// A hash of the text of each of a source's own headers.
using HeaderPrints = std::map<fs::path, std::string>;

[[nodiscard]] HeaderPrints prints_of(const Source& source, const std::vector<Header>& headers);

/// Whether a header that both know has changed. Results from another machine have other paths, and say nothing.
[[nodiscard]] bool differ(const HeaderPrints& a, const HeaderPrints& b);

}  // namespace spillway
