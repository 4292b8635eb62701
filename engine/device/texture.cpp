#include "engine/device/texture.hpp"

#include <algorithm>

#include <cuda.h>

namespace spillway {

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
        default: return 0;
    }
}

std::uint64_t ArrayShape::bytes() const {
    return element_bytes() * width * std::max<std::uint64_t>(height, 1) * std::max<std::uint64_t>(depth, 1);
}

}  // namespace spillway
