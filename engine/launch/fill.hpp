#pragma once

#include <string>

#include "engine/launch/spec.hpp"

namespace spillway {

/// What the buffer holds before a launch. It depends on the seed, the buffer's name and its fill alone, so it is
/// the same on every machine, and adding a buffer leaves the others as they were.
[[nodiscard]] std::string fill_bytes(const Buffer& buffer, std::uint64_t seed);

/// How many numbers one element holds.
[[nodiscard]] std::size_t numbers_in(const std::vector<Run>& runs);

}  // namespace spillway
