#pragma once

#include "engine/capture/capture.hpp"
#include "engine/launch/driver.hpp"
#include "engine/launch/handles.hpp"
#include "engine/launch/spec.hpp"

namespace spillway {

/// A buffer on the GPU, with a copy of what it holds before a launch and, later, of what it should hold after.
class DeviceBuffer {
public:
    [[nodiscard]] static Result<DeviceBuffer> create(Buffer spec, std::uint64_t seed);

    /// In a capture's memory, which must be mapped. It has no contents yet.
    [[nodiscard]] static Result<DeviceBuffer> create_in(const CapturedMemory& memory, Buffer spec);

    [[nodiscard]] const Buffer& spec() const { return spec_; }
    /// 0 for a variable that the present module lacks.
    [[nodiscard]] CUdeviceptr address() const { return address_; }
    /// Null unless the kernel sees a CUDA array. Then `address` is a copy of that.
    [[nodiscard]] CUarray array() const { return array_.handle(); }
    /// What the kernel is passed for it.
    [[nodiscard]] std::string parameter(std::uint64_t offset) const;
    [[nodiscard]] CUdeviceptr input() const { return input_.address(); }
    /// 0 until it is known.
    [[nodiscard]] CUdeviceptr wanted() const { return wanted_.address(); }
    /// The input, if the reference left that alone.
    [[nodiscard]] CUdeviceptr wanted_or_input() const { return wanted_ ? wanted() : input(); }
    [[nodiscard]] bool has_expected_file() const { return has_expected_file_; }

    /// A variable lives in the module, so it has to be found in each one.
    [[nodiscard]] Result<> attach(const Module& module);
    [[nodiscard]] Result<> restore() const;
    [[nodiscard]] Result<> keep_as_input();
    [[nodiscard]] Result<> keep_as_wanted();
    /// Takes back `keep_as_wanted` and any change of the input since: what was wanted is the input.
    void forget_wanted() { input_ = std::move(wanted_); }
    /// See `set_element_type`.
    bool reinterpret(Scalar scalar);

    /// Copies what is at `address` into its CUDA array, or the other way, if it has one.
    [[nodiscard]] Result<> copy_array(ArrayCopy direction) const;
    /// A copy of the present contents, which are `whose`: "the reference's".
    [[nodiscard]] Result<DeviceMemory> duplicate(std::string_view whose) const;

    /// Fails, naming the buffer, if the kernel wrote just before or after it.
    [[nodiscard]] Result<> check_guards() const;
    [[nodiscard]] Result<std::string> read(CUdeviceptr copy, std::uint64_t offset, std::uint64_t bytes) const;

private:
    [[nodiscard]] Result<> make_access();

    Buffer spec_;
    DeviceMemory guarded_;
    DeviceMemory input_;
    DeviceMemory wanted_;
    CUdeviceptr address_ = 0;
    bool has_expected_file_ = false;
    CudaArray array_;
    std::optional<TextureObject> texture_;
    DeviceMemory table_;     // its pointers, or its tensor map
    std::string parameter_;  // if that is not its address
};

}  // namespace spillway
