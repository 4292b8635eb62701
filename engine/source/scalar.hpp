#pragma once

#include <cstddef>

#include "engine/base/names.hpp"

namespace spillway {

/// The kernels in launch/support_kernels.cpp depend on this order.
enum class Scalar { boolean, i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32, f64 };

inline constexpr auto scalar_names = make_names<Scalar>({{Scalar::boolean, "bool"},
                                                         {Scalar::i8, "int8"},
                                                         {Scalar::u8, "uint8"},
                                                         {Scalar::i16, "int16"},
                                                         {Scalar::u16, "uint16"},
                                                         {Scalar::i32, "int32"},
                                                         {Scalar::u32, "uint32"},
                                                         {Scalar::i64, "int64"},
                                                         {Scalar::u64, "uint64"},
                                                         {Scalar::f16, "half"},
                                                         {Scalar::bf16, "bfloat16"},
                                                         {Scalar::f32, "float"},
                                                         {Scalar::f64, "double"}});

[[nodiscard]] std::size_t size_of(Scalar scalar);
[[nodiscard]] inline bool is_floating(Scalar scalar) {
    return scalar >= Scalar::f16;
}

/// The least and greatest finite values. A `long double` holds every 64-bit integer exactly.
[[nodiscard]] long double lowest(Scalar scalar);
[[nodiscard]] long double highest(Scalar scalar);

/// Floats round to the nearest; integers drop the fraction and wrap around.
void store(Scalar scalar, long double value, char* bytes);
[[nodiscard]] long double load(Scalar scalar, const char* bytes);

}  // namespace spillway
