#pragma once

#include <span>
#include <utility>
#include <vector>

namespace spillway {

/// The positions of a longest common subsequence, by Myers's algorithm. Where the two differ in thousands of places
/// it settles for a long one, so that its time stays near their length.
[[nodiscard]] std::vector<std::pair<std::size_t, std::size_t>> common_subsequence(std::span<const int> a,
                                                                                  std::span<const int> b);

}  // namespace spillway
