#pragma once

#include <functional>
#include <memory>

#include "engine/capture/capture_file.hpp"

namespace spillway {

struct LiveTexture {
    std::uint64_t handle = 0;
    Texture texture;
    std::uint64_t address = 0;  // or the array's handle
};

/// All that a program has on the GPU at one moment.
struct ProgramMemory {
    std::vector<CapturedMemory> allocations;  // which do not overlap
    std::vector<CapturedMemory> variables;    // of the kernel's module
    std::vector<LiveTexture> textures;
    /// Copies part of one, or all of an array. False if it cannot be read.
    std::function<bool(const CapturedMemory&, std::uint64_t offset, std::span<char> into)> read;
    /// Large allocations, of which `allocations` has only some pages or none.
    std::vector<MemoryRange> pools;
};

/// The contents of the memory that one launch can reach.
class ReachableMemory {
public:
    /// Fills in the capture's memory and textures, starting from its parameters and the variables. Any eight aligned
    /// bytes whose value lies in an allocation count as a pointer, and any that equal a texture's handle as that.
    /// The pages of pools that the program lists are all taken.
    [[nodiscard]] static Result<ReachableMemory> read(Capture& capture, const ProgramMemory& program,
                                                      std::uint64_t max_bytes);

    /// After the launch: notes the changed blocks in the capture, and keeps them.
    [[nodiscard]] Result<> read_changes(Capture& capture, const ProgramMemory& program);

    [[nodiscard]] CaptureContents contents(std::string_view cubin) const;

    /// The pointers that were found in memory, and that lead into one of the program's pools. One for each page.
    [[nodiscard]] const std::vector<CapturedPointer>& pool_pointers() const { return pool_pointers_; }

    /// Memory that is not cleared first, and that comes in huge pages if it is large: both save time.
    class Bytes {
    public:
        explicit Bytes(std::size_t size);
        [[nodiscard]] std::span<char> span() const { return {data_.get(), size_}; }
        [[nodiscard]] std::string_view view() const { return {data_.get(), size_}; }

    private:
        struct Free {
            void operator()(char* data) const { std::free(data); }
        };
        std::unique_ptr<char, Free> data_;
        std::size_t size_;
    };

private:
    std::vector<Bytes> before_;
    std::vector<Bytes> after_;
    std::vector<CapturedPointer> pool_pointers_;
};

}  // namespace spillway
