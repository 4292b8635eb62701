#pragma once

#include "engine/launch/driver.hpp"
#include "engine/launch/spec.hpp"

namespace spillway {

/// A buffer on the GPU, with a copy of what it holds before a launch and, later, of what it should hold after.
class DeviceBuffer {
public:
    [[nodiscard]] static Result<DeviceBuffer> create(Buffer spec, std::uint64_t seed);

    [[nodiscard]] const Buffer& spec() const { return spec_; }
    /// 0 for a variable that the present module lacks.
    [[nodiscard]] CUdeviceptr address() const { return address_; }
    [[nodiscard]] CUdeviceptr input() const { return input_.address(); }
    /// 0 until it is known.
    [[nodiscard]] CUdeviceptr wanted() const { return wanted_.address(); }
    [[nodiscard]] bool has_expected_file() const { return has_expected_file_; }

    /// A variable lives in the module, so it has to be found in each one.
    [[nodiscard]] Result<> attach(const Module& module);
    [[nodiscard]] Result<> restore() const;
    [[nodiscard]] Result<> keep_as_input();
    [[nodiscard]] Result<> keep_as_wanted();
    /// A copy of the present contents, which are `whose`: "the reference's".
    [[nodiscard]] Result<DeviceMemory> duplicate(std::string_view whose) const;

    /// Fails, naming the buffer, if the kernel wrote just before or after it.
    [[nodiscard]] Result<> check_guards() const;
    [[nodiscard]] Result<std::string> read(CUdeviceptr copy, std::uint64_t offset, std::uint64_t bytes) const;

private:
    Buffer spec_;
    DeviceMemory guarded_;
    DeviceMemory input_;
    DeviceMemory wanted_;
    CUdeviceptr address_ = 0;
    bool has_expected_file_ = false;
};

}  // namespace spillway
