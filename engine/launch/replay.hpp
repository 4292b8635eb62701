#pragma once

#include "engine/launch/captured_context.hpp"
#include "engine/launch/device_buffer.hpp"
#include "engine/launch/mapped_memory.hpp"
#include "engine/launch/support_module.hpp"

namespace spillway {

class CaptureReader;

/// A captured launch, set up again on this GPU.
class Replay {
public:
    /// Comes before any other allocation, which might take the capture's addresses.
    [[nodiscard]] static Result<Replay> open(const CaptureFile& file, const Gpu& gpu);

    /// Makes the buffers, with what they held before the launch as their input and what it left as what is wanted.
    /// With no `support`, nothing is wanted.
    [[nodiscard]] Result<std::vector<DeviceBuffer>> make_buffers(std::vector<Buffer> specs,
                                                                 const SupportModule* support);

    /// Unmaps the pages of the pools that are not in `kept`. All of the memory loses its contents.
    [[nodiscard]] Result<> keep_of_pools(const std::vector<MemoryRange>& kept, int device);

    /// Of the captured cubin.
    [[nodiscard]] const Launch& original() const { return original_; }
    /// What `CapturedPlace::memory` counts.
    [[nodiscard]] const std::vector<CapturedMemory>& allocations() const { return allocations_; }
    /// None unless the launch ran in a green context.
    [[nodiscard]] std::optional<int> multiprocessors() const { return multiprocessors_; }

private:
    /// A kernel has its textures' handles in its parameters or its memory, so they must come out the same.
    [[nodiscard]] Result<> make_textures(const std::vector<const DeviceBuffer*>& first_buffers);

    std::unique_ptr<CapturedContext> context_;
    std::shared_ptr<CaptureReader> reader_;
    std::vector<CapturedMemory> allocations_;
    std::optional<int> multiprocessors_;
    MappedMemory memory_;
    std::vector<TextureObject> textures_;
    Launch original_;
};

}  // namespace spillway
