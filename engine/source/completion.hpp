#pragma once

#include <string>
#include <vector>

namespace spillway {

/// The names in the text and CUDA's built-ins that start with `prefix` and are longer, the text's own first.
[[nodiscard]] std::vector<std::string> completions_for(std::string_view text, std::string_view prefix);

}  // namespace spillway
