#pragma once

#include "engine/binary/binary.hpp"
#include "engine/project/footprint.hpp"

namespace spillway {

/// Whether --arch `wanted` takes in a cubin: sm_90 has sm_90a too, as with cuobjdump.
[[nodiscard]] bool covers(const Arch& wanted, const Arch& own);

/// The kernels of one of a binary's architectures. Its launches are not recorded, so without `block` the occupancy is
/// for the block that a kernel's launch bounds give, or else for a guess.
[[nodiscard]] Sizing size_binary(const fs::path& file, const Binary& binary, const BinaryArch& code,
                                 std::optional<int> block);

}  // namespace spillway
