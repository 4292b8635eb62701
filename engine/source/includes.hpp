#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "engine/system/files.hpp"

namespace spillway {

/// How many of a source's own headers Spillway reads. The compiler reads them all.
inline constexpr std::size_t max_headers = 500;

/// The file that a directive includes, if it is an `#include` and that is found `beside` it or in `folders`.
[[nodiscard]] std::optional<fs::path> resolve_include(std::string_view directive, const fs::path& beside,
                                                      const std::vector<fs::path>& folders);

}  // namespace spillway
