#pragma once

#include "engine/capture/capture.hpp"
#include "engine/launch/driver.hpp"

namespace spillway {

/// Memory at the very addresses that a program's allocations had, so that every pointer among them holds.
class MappedMemory {
public:
    /// Fails with `address_taken` if this process has something else there.
    [[nodiscard]] static Result<MappedMemory> create(const std::vector<CapturedMemory>& memory, int device);

    /// Replaces all the memory with zeros for these, which must lie within those that it was created for.
    [[nodiscard]] Result<> map_only(const std::vector<CapturedMemory>& memory, int device);

    struct Range {
        CUdeviceptr start = 0;
        std::uint64_t bytes = 0;
    };

    enum class GuardAccess { none, reading };

    /// At least `bytes` of zeros anywhere, with addresses on both sides where any other access faults.
    [[nodiscard]] static Result<MappedMemory> create_between_guards(std::uint64_t bytes, GuardAccess access,
                                                                    int device);
    [[nodiscard]] Range between_guards() const { return between_guards_; }

private:
    struct Free {
        std::uint64_t bytes = 0;
        void operator()(void* start) const { driver().cuMemAddressFree(reinterpret_cast<CUdeviceptr>(start), bytes); }
    };
    struct Unmap {
        std::uint64_t bytes = 0;
        void operator()(void* start) const { driver().cuMemUnmap(reinterpret_cast<CUdeviceptr>(start), bytes); }
    };

    [[nodiscard]] Result<> reserve(Range range);
    [[nodiscard]] Result<> map(Range range, MemoryKind kind, int device);

    std::vector<std::unique_ptr<void, Free>> reservations_;
    std::vector<std::unique_ptr<void, Unmap>> mappings_;
    Range between_guards_;
};

}  // namespace spillway
