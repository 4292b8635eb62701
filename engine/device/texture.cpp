#include "engine/device/texture.hpp"

#include <algorithm>

#include <cuda.h>

namespace spillway {
namespace {

constexpr unsigned packed_101010_2 = 0x50;  // CU_AD_FORMAT_UNORM_INT_101010_2, which older headers lack

bool is_block_compressed(unsigned format) {
    return format >= CU_AD_FORMAT_BC1_UNORM && format <= CU_AD_FORMAT_BC7_UNORM_SRGB;
}

std::uint64_t stored_count(std::uint64_t texels, unsigned format) {
    return is_block_compressed(format) ? (texels + 3) / 4 : texels;
}

}  // namespace

std::uint64_t ArrayShape::element_bytes() const {
    switch (format) {
        case CU_AD_FORMAT_UNSIGNED_INT8:
        case CU_AD_FORMAT_SIGNED_INT8: return channels;
        case CU_AD_FORMAT_UNSIGNED_INT16:
        case CU_AD_FORMAT_SIGNED_INT16:
        case CU_AD_FORMAT_HALF: return std::uint64_t{2} * channels;
        case CU_AD_FORMAT_UNSIGNED_INT32:
        case CU_AD_FORMAT_SIGNED_INT32:
        case CU_AD_FORMAT_FLOAT: return std::uint64_t{4} * channels;
        case CU_AD_FORMAT_UNORM_INT8X1:
        case CU_AD_FORMAT_SNORM_INT8X1: return 1;
        case CU_AD_FORMAT_UNORM_INT8X2:
        case CU_AD_FORMAT_SNORM_INT8X2:
        case CU_AD_FORMAT_UNORM_INT16X1:
        case CU_AD_FORMAT_SNORM_INT16X1: return 2;
        case CU_AD_FORMAT_UNORM_INT8X4:
        case CU_AD_FORMAT_SNORM_INT8X4:
        case CU_AD_FORMAT_UNORM_INT16X2:
        case CU_AD_FORMAT_SNORM_INT16X2:
        case packed_101010_2: return 4;
        case CU_AD_FORMAT_UNORM_INT16X4:
        case CU_AD_FORMAT_SNORM_INT16X4:
        case CU_AD_FORMAT_BC1_UNORM:
        case CU_AD_FORMAT_BC1_UNORM_SRGB:
        case CU_AD_FORMAT_BC4_UNORM:
        case CU_AD_FORMAT_BC4_SNORM: return 8;
        default: return is_block_compressed(format) ? 16 : 0;
    }
}

std::uint64_t ArrayShape::row_bytes() const {
    return element_bytes() * stored_count(width, format);
}

std::uint64_t ArrayShape::rows() const {
    return stored_count(std::max<std::uint64_t>(height, 1), format);
}

std::uint64_t ArrayShape::bytes() const {
    return row_bytes() * rows() * std::max<std::uint64_t>(depth, 1);
}

}  // namespace spillway
