#pragma once

#include "engine/capture/capture.hpp"
#include "engine/launch/driver.hpp"
#include "engine/launch/handles.hpp"
#include "engine/launch/spec.hpp"
#include "engine/launch/support_kernels.hpp"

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
    [[nodiscard]] CUdeviceptr input() const { return (second_ && second_->input ? second_->input : input_).address(); }
    /// 0 until it is known.
    [[nodiscard]] CUdeviceptr expected_output() const {
        return (second_ ? second_->expected_output : expected_output_).address();
    }
    /// The input, if the reference left that alone.
    [[nodiscard]] CUdeviceptr expected_output_or_input() const {
        return expected_output() != 0 ? expected_output() : input();
    }
    [[nodiscard]] bool has_expected_file() const { return has_expected_file_ && !second_; }
    /// What the reference leaves on the first set of data.
    [[nodiscard]] CUdeviceptr first_output() const { return (expected_output_ ? expected_output_ : input_).address(); }
    /// Where its pointers or its tensor map are, if the kernel is given those in memory.
    [[nodiscard]] AddressRange table() const { return {table_.address(), table_bytes_}; }

    /// A variable lives in the module, so it has to be found in each one.
    [[nodiscard]] Result<> attach(const Module& module);
    [[nodiscard]] Result<> restore() const;
    [[nodiscard]] Result<> keep_as_input();
    [[nodiscard]] Result<> keep_as_expected_output();
    /// Takes back `keep_as_expected_output` and any change of the input since: the expected output becomes the input.
    void forget_expected_output() { input_ = std::move(expected_output_); }
    /// Until `use_first_data`, the input is this one, or still the first if it is null, and no output is expected yet.
    void use_second_data(DeviceMemory input) { second_ = {std::move(input), {}}; }
    void use_first_data() { second_.reset(); }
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

    struct SecondData {
        DeviceMemory input;
        DeviceMemory expected_output;
    };

    Buffer spec_;
    DeviceMemory guarded_;
    DeviceMemory input_;
    DeviceMemory expected_output_;
    std::optional<SecondData> second_;
    CUdeviceptr address_ = 0;
    bool has_expected_file_ = false;
    CudaArray array_;
    std::optional<TextureObject> texture_;
    DeviceMemory table_;  // its pointers, or its tensor map
    std::size_t table_bytes_ = 0;
    std::string parameter_;  // if that is not its address
};

/// The bytes of the call's arguments, as the kernel is given them.
[[nodiscard]] std::vector<std::string> arguments_with_addresses(const Call& call,
                                                                const std::vector<DeviceBuffer>& buffers);

}  // namespace spillway
