#pragma once

#include "engine/launch/check_spec.hpp"
#include "engine/launch/device_buffer.hpp"
#include "engine/launch/support_module.hpp"

namespace spillway {

/// How to vary a run of numbers of which `survey` tells, so that it is still likely to be valid input. None to leave
/// it.
[[nodiscard]] std::optional<Rewriting> rewriting_for(Variation variation, Scalar scalar, std::uint64_t count,
                                                     const Tally& survey);

/// The buffer's input with each of these variations in turn; null if none changes it. It must be on its first data.
/// Words that lie among `pointers` are kept.
[[nodiscard]] Result<DeviceMemory> varied_input(const SupportModule& support, const DeviceBuffer& buffer,
                                                const std::vector<Variation>& variations, std::uint64_t seed,
                                                AddressRange pointers);

/// How many of the buffer's floats are infinite or NaN in `contents`.
[[nodiscard]] Result<std::uint64_t> count_not_finite(const SupportModule& support, const Buffer& buffer,
                                                     CUdeviceptr contents);

}  // namespace spillway
