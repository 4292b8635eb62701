#pragma once

#include <string>
#include <vector>

#include "engine/base/result.hpp"

/// The little Python that tuning descriptions are written in. It is translated, and never run.
namespace spillway {

/// Arithmetic, chained comparisons, `and`, `or`, `not`, and `in` with a list, as an expression of ours.
[[nodiscard]] Result<std::string> from_python(std::string_view expression);

/// A list, a `range`, a comprehension over either, or a sum of those.
[[nodiscard]] Result<std::vector<std::string>> values_from_python(std::string_view expression);

}  // namespace spillway
