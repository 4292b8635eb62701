#pragma once

#include <string_view>

#include "engine/base/result.hpp"

namespace spillway {

/// Refuses JSON whose tree would take too long or too much memory to build: by its depth, the keys of one object, or
/// its count of values. Whether it is valid is left to the parser.
[[nodiscard]] Result<> check_json_limits(std::string_view json, std::size_t max_values);

}  // namespace spillway
