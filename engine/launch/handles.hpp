#pragma once

#include "engine/device/array_copy.hpp"
#include "engine/launch/driver.hpp"
#include "engine/source/scalar.hpp"

/// The things that only the driver can make for a kernel.
namespace spillway {

class CudaArray {
public:
    [[nodiscard]] static Result<CudaArray> create(const ArrayShape& shape);

    [[nodiscard]] CUarray handle() const { return array_.get(); }

    /// Between the whole array and packed rows in device memory.
    [[nodiscard]] Result<> copy(ArrayCopy direction, CUdeviceptr rows) const;

private:
    struct Destroy {
        void operator()(CUarray array) const { driver().cuArrayDestroy(array); }
    };

    std::unique_ptr<CUarray_st, Destroy> array_;
    ArrayShape shape_;
};

/// Or a surface object.
class TextureObject {
public:
    /// On `array` or at `address`, as the texture's storage says.
    [[nodiscard]] static Result<TextureObject> create(const Texture& texture, CUarray array, CUdeviceptr address);

    [[nodiscard]] std::uint64_t handle() const { return *handle_; }

private:
    std::shared_ptr<const std::uint64_t> handle_;
};

/// The bytes of a CUtensorMap.
[[nodiscard]] Result<std::string> encode_tensor_map(const TensorMap& map, Scalar scalar, CUdeviceptr address);

}  // namespace spillway
