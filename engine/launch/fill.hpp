#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "engine/launch/spec.hpp"

namespace spillway {

/// What the buffer holds before a launch. It depends on the seed, the buffer's name and its fill alone, so it is
/// the same on every machine, and adding a buffer leaves the others as they were.
[[nodiscard]] std::string fill_bytes(const Buffer& buffer, std::uint64_t seed);

/// The same bytes, handed over a piece at a time with the offset of each, which spares the memory for all of them.
[[nodiscard]] Result<> fill_in_pieces(const Buffer& buffer, std::uint64_t seed,
                                      const std::function<Result<>(std::uint64_t, std::string_view)>& take);

/// How many numbers one element holds.
[[nodiscard]] std::size_t numbers_in(const std::vector<Run>& runs);

}  // namespace spillway
