#pragma once

#include "engine/syntax/constants.hpp"

/// A launch site's grid or block, as code to calculate with.
namespace spillway {

/// Operands for x, y and z. One that is known to be 1 is "1".
using SizeText = std::array<std::string, 3>;

/// None if evaluating it twice might differ from evaluating it once.
[[nodiscard]] std::optional<SizeText> size_text_of(SyntaxNode expression, Constants& constants);

/// "dim3(x)", "dim3(x, y)".
[[nodiscard]] std::string dim3_text(const SizeText& size);

/// The same, but only "x" where that will do in a launch.
[[nodiscard]] std::string launch_size_text(const SizeText& size);

[[nodiscard]] inline std::array<std::uint32_t, 3> axes_of(const Dim3& size) {
    return {size.x, size.y, size.z};
}

}  // namespace spillway
