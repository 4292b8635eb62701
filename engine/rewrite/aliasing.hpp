#pragma once

#include "engine/rewrite/observed.hpp"
#include "engine/syntax/kernel_syntax.hpp"

namespace spillway {

/// The pointer parameters to whose memory nothing else led in any observed launch, and through which no threads
/// exchange data.
[[nodiscard]] std::vector<SyntaxNode> unaliased_pointers(const KernelSyntax& kernel, const ObservedLaunches& observed);

}  // namespace spillway
