#pragma once

#include <string>
#include <string_view>

#include "engine/base/result.hpp"
#include "engine/source/scalar.hpp"

namespace spillway {

/// A NumPy array, flattened row by row, in this machine's byte order.
struct NpyArray {
    Scalar scalar = Scalar::f32;
    std::string bytes;
};

/// Takes either byte order, and C or Fortran order. A complex number is two reals.
[[nodiscard]] Result<NpyArray> parse_npy(std::string_view file);

/// The numbers as another type. Fails if one would not fit, or would lose a fraction to an integer.
[[nodiscard]] Result<std::string> convert_numbers(const NpyArray& array, Scalar scalar);

/// A file with rows of `columns` numbers; one column gives one dimension. NumPy has no bfloat16, so that is widened.
[[nodiscard]] std::string to_npy(const NpyArray& array, std::size_t columns = 1);

}  // namespace spillway
