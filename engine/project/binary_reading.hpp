#pragma once

#include "engine/project/footprint.hpp"

namespace spillway {

/// All the device code in a binary for `archs`, or for all of its own if that is empty: its SASS, the PTX that a GPU
/// would assemble for want of SASS, and what cannot be judged. Empty if it has no kernel of any kind.
[[nodiscard]] Result<std::vector<Sizing>> size_device_code(CompilePool& pool, const fs::path& path,
                                                           const std::vector<Arch>& archs, std::optional<int> block,
                                                           const std::stop_token& stop);

}  // namespace spillway
