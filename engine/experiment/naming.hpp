#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

/// What the name of a parameter says about it, by the habits of CUDA programmers.
namespace spillway {

using Words = std::initializer_list<std::string_view>;

/// "num_bins" and "numBins" both have the word "bins".
[[nodiscard]] bool has_word(std::string_view name, Words words);

/// A value for a whole number that is not the size of the problem.
[[nodiscard]] std::optional<int> small_value(std::string_view name);
/// A batch or channel count, by which the whole problem is repeated.
[[nodiscard]] bool is_multiplier(std::string_view name);
[[nodiscard]] bool is_row_stride(std::string_view name);
[[nodiscard]] bool sounds_like_a_size(std::string_view name);
[[nodiscard]] bool sounds_like_an_output(std::string_view name);
/// `axis` is 0 for x.
[[nodiscard]] bool belongs_to_axis(std::string_view name, int axis);

}  // namespace spillway
