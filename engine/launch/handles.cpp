#include "engine/launch/handles.hpp"

#include <bit>
#include <cstring>

namespace spillway {
namespace {

CUDA_RESOURCE_DESC resource_of(const Texture& texture, CUarray array, CUdeviceptr address) {
    const ArrayShape& shape = texture.shape;
    const auto format = static_cast<CUarray_format>(shape.format);
    CUDA_RESOURCE_DESC resource;
    std::memset(&resource, 0, sizeof resource);  // all of its union
    switch (texture.storage) {
        case TextureStorage::array:
            resource.resType = CU_RESOURCE_TYPE_ARRAY;
            resource.res.array.hArray = array;
            break;
        case TextureStorage::linear:
            resource.resType = CU_RESOURCE_TYPE_LINEAR;
            resource.res.linear = {address, format, shape.channels, shape.bytes()};
            break;
        case TextureStorage::pitched:
            resource.resType = CU_RESOURCE_TYPE_PITCH2D;
            resource.res.pitch2D = {address, format, shape.channels, shape.width, shape.height, texture.pitch_bytes};
    }
    return resource;
}

/// The copy engine minds only an element's size, unless it is a float that it may add to.
CUtensorMapDataType data_type_of(Scalar scalar) {
    switch (scalar) {
        case Scalar::i16:
        case Scalar::u16: return CU_TENSOR_MAP_DATA_TYPE_UINT16;
        case Scalar::i32: return CU_TENSOR_MAP_DATA_TYPE_INT32;
        case Scalar::u32: return CU_TENSOR_MAP_DATA_TYPE_UINT32;
        case Scalar::i64: return CU_TENSOR_MAP_DATA_TYPE_INT64;
        case Scalar::u64: return CU_TENSOR_MAP_DATA_TYPE_UINT64;
        case Scalar::f16: return CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
        case Scalar::bf16: return CU_TENSOR_MAP_DATA_TYPE_BFLOAT16;
        case Scalar::f32: return CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
        case Scalar::f64: return CU_TENSOR_MAP_DATA_TYPE_FLOAT64;
        default: return CU_TENSOR_MAP_DATA_TYPE_UINT8;
    }
}

}  // namespace

Result<CudaArray> CudaArray::create(const ArrayShape& shape) {
    const CUDA_ARRAY3D_DESCRIPTOR descriptor{
        shape.width, shape.height, shape.depth, static_cast<CUarray_format>(shape.format), shape.channels, shape.flags};
    CudaArray made;
    made.shape_ = shape;
    SPILLWAY_TRY(check(driver().cuArray3DCreate(std::out_ptr(made.array_), &descriptor), "Making a CUDA array",
                       ErrorKind::bad_input));
    return made;
}

Result<> CudaArray::copy(ArrayCopy direction, CUdeviceptr rows) const {
    const CUDA_MEMCPY3D description = array_copy(direction, handle(), shape_, rows, CU_MEMORYTYPE_DEVICE);
    return check(driver().cuMemcpy3D(&description), "Copying a CUDA array");
}

Result<TextureObject> TextureObject::create(const Texture& texture, CUarray array, CUdeviceptr address) {
    const CUDA_RESOURCE_DESC resource = resource_of(texture, array, address);
    CUDA_TEXTURE_DESC sampling{.filterMode = static_cast<CUfilter_mode>(texture.filter_mode), .flags = texture.flags};
    std::memcpy(sampling.addressMode, texture.address_modes.data(), sizeof sampling.addressMode);
    std::memcpy(sampling.borderColor, texture.border_bits.data(), sizeof sampling.borderColor);
    CUtexObject handle = 0;
    SPILLWAY_TRY(check(texture.is_surface ? driver().cuSurfObjectCreate(&handle, &resource)
                                          : driver().cuTexObjectCreate(&handle, &resource, &sampling, nullptr),
                       texture.is_surface ? "Making a surface object" : "Making a texture object",
                       ErrorKind::bad_input));
    TextureObject made;
    // NOLINTNEXTLINE(modernize-make-shared): that takes no deleter
    made.handle_.reset(new std::uint64_t(handle),
                       [destroy = texture.is_surface ? driver().cuSurfObjectDestroy
                                                     : driver().cuTexObjectDestroy](const std::uint64_t* owned) {
                           destroy(*owned);
                           delete owned;
                       });
    return made;
}

Result<std::string> encode_tensor_map(const TensorMap& map, Scalar scalar, CUdeviceptr address) {
    std::vector<std::uint64_t> strides;  // of each dimension but the innermost
    strides.reserve(map.dims.size());
    for (const std::uint64_t size : map.dims)
        strides.push_back(size * (strides.empty() ? size_of(scalar) : strides.back()));
    const std::vector<std::uint32_t> steps(map.dims.size(), 1);
    const auto swizzle = static_cast<CUtensorMapSwizzle>(std::bit_width(static_cast<unsigned>(map.swizzle_bytes) / 32));
    CUtensorMap encoded{};
    SPILLWAY_TRY(check(driver().cuTensorMapEncodeTiled(
                           &encoded, data_type_of(scalar), map.dims.size(), std::bit_cast<void*>(address),
                           map.dims.data(), strides.data(), map.box.data(), steps.data(), CU_TENSOR_MAP_INTERLEAVE_NONE,
                           swizzle, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
                       "Encoding a tensor map", ErrorKind::bad_input));
    return std::string(reinterpret_cast<const char*>(&encoded), sizeof encoded);
}

}  // namespace spillway
