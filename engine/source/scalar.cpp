#include "engine/source/scalar.hpp"

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

namespace spillway {
namespace {

__extension__ using Half = _Float16;

template <class T>
void put(T value, char* bytes) {
    std::memcpy(bytes, &value, sizeof value);
}

template <class T>
T get(const char* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

std::uint16_t to_bfloat16(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    if (std::isnan(value)) return 0x7FC0;
    return static_cast<std::uint16_t>((bits + 0x7FFFU + ((bits >> 16U) & 1U)) >> 16U);  // ties go to even
}

bool is_signed_integer(Scalar scalar) {
    return scalar == Scalar::i8 || scalar == Scalar::i16 || scalar == Scalar::i32 || scalar == Scalar::i64;
}

}  // namespace

std::size_t size_of(Scalar scalar) {
    constexpr std::array<std::size_t, 13> sizes{1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8};
    return sizes[static_cast<std::size_t>(scalar)];
}

long double lowest(Scalar scalar) {
    if (is_floating(scalar)) return -highest(scalar);
    return is_signed_integer(scalar) ? -highest(scalar) - 1 : 0;
}

long double highest(Scalar scalar) {
    switch (scalar) {
        case Scalar::boolean: return 1;
        case Scalar::f16: return 65504;
        case Scalar::bf16: return std::bit_cast<float>(0x7F7F0000U);
        case Scalar::f32: return std::numeric_limits<float>::max();
        case Scalar::f64: return std::numeric_limits<double>::max();
        default:
            return std::ldexp(1.0L, static_cast<int>(size_of(scalar) * 8) - (is_signed_integer(scalar) ? 1 : 0)) - 1;
    }
}

void store(Scalar scalar, long double value, char* bytes) {
    switch (scalar) {
        case Scalar::boolean: return put(value != 0, bytes);
        case Scalar::f16: return put(static_cast<Half>(static_cast<float>(value)), bytes);
        case Scalar::bf16: return put(to_bfloat16(static_cast<float>(value)), bytes);
        case Scalar::f32: return put(static_cast<float>(value), bytes);
        case Scalar::f64: return put(static_cast<double>(value), bytes);
        default: break;
    }
    std::uint64_t bits = 0;
    if (value >= 0 && value < 0x1p64L) bits = static_cast<std::uint64_t>(value);
    if (value < 0 && value >= -0x1p63L) bits = static_cast<std::uint64_t>(static_cast<std::int64_t>(value));
    static_assert(std::endian::native == std::endian::little, "as the GPU is");
    std::memcpy(bytes, &bits, size_of(scalar));
}

long double load(Scalar scalar, const char* bytes) {
    switch (scalar) {
        case Scalar::boolean:
        case Scalar::u8: return get<std::uint8_t>(bytes);
        case Scalar::i8: return get<std::int8_t>(bytes);
        case Scalar::i16: return get<std::int16_t>(bytes);
        case Scalar::u16: return get<std::uint16_t>(bytes);
        case Scalar::i32: return get<std::int32_t>(bytes);
        case Scalar::u32: return get<std::uint32_t>(bytes);
        case Scalar::i64: return get<std::int64_t>(bytes);
        case Scalar::u64: return get<std::uint64_t>(bytes);
        case Scalar::f16: return static_cast<float>(get<Half>(bytes));
        case Scalar::bf16: return std::bit_cast<float>(std::uint32_t{get<std::uint16_t>(bytes)} << 16U);
        case Scalar::f32: return get<float>(bytes);
        case Scalar::f64: break;
    }
    return get<double>(bytes);
}

}  // namespace spillway
