#pragma once

#include <algorithm>

#include <cuda.h>

#include "engine/device/texture.hpp"

namespace spillway {

enum class ArrayCopy { into_array, out_of_array };

/// A copy between a whole CUDA array and packed rows at `rows`, which may be host or device memory.
[[nodiscard]] inline CUDA_MEMCPY3D array_copy(ArrayCopy direction, CUarray array, const ArrayShape& shape,
                                              CUdeviceptr rows, CUmemorytype rows_type) {
    // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the driver wants unused fields zeroed
    CUDA_MEMCPY3D copy{};
    copy.srcPitch = copy.dstPitch = copy.WidthInBytes = shape.row_bytes();
    copy.srcHeight = copy.dstHeight = copy.Height = shape.rows();
    copy.Depth = std::max<std::uint64_t>(shape.depth, 1);
    copy.srcMemoryType = direction == ArrayCopy::into_array ? rows_type : CU_MEMORYTYPE_ARRAY;
    copy.dstMemoryType = direction == ArrayCopy::into_array ? CU_MEMORYTYPE_ARRAY : rows_type;
    copy.srcArray = copy.dstArray = array;  // the driver reads only the members that the memory types name
    copy.srcDevice = copy.dstDevice = rows;
    copy.srcHost = copy.dstHost = reinterpret_cast<void*>(rows);  // NOLINT(performance-no-int-to-ptr)
    return copy;
}

}  // namespace spillway
