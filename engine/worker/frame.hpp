#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/base/result.hpp"

/// A frame is "SPWY", the protocol's version and the payload's length (32 bits each, little-endian), then the payload.
namespace spillway {

inline constexpr std::uint32_t protocol_version = 6;
inline constexpr std::size_t max_frame_bytes = std::size_t{2} << 30U;

[[nodiscard]] Result<std::string> make_frame(std::string_view payload);

/// Takes the first frame off `received` and gives its payload; none if it has not all arrived.
[[nodiscard]] Result<std::optional<std::string>> take_frame(std::string& received);

}  // namespace spillway
