#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/compile/backend.hpp"

namespace spillway {

/// The directives that a source starts with, as far as its last `#include` among them.
struct Preamble {
    std::string directives;  // each with its line number, and without the comments between them
    int last_line = 0;
    std::optional<std::size_t> blank_line;  // the offset of one that ends it; otherwise the first code does
};

/// None if the text does not start by including something.
[[nodiscard]] std::optional<Preamble> preamble_of(std::string_view text);

/// Equal for jobs that can use the same precompiled headers, whatever their caps. Empty unless the job is NVRTC's
/// and starts with headers that are slow enough to be worth it.
[[nodiscard]] std::string precompiled_identity(const CompileJob& job);

}  // namespace spillway
