#pragma once

#include "engine/launch/check_spec.hpp"
#include "engine/launch/support_kernels.hpp"

namespace spillway {

/// A buffer, or some other memory, at its address on the GPU.
struct NamedMemory {
    std::string name;
    AddressRange range;
    std::uint64_t elements = 0;
    std::optional<std::size_t> captured;  // the allocation that it is a part of
};

/// The allocations that a launch may access, and the buffers in them.
class AllocationMap {
public:
    /// Of memory at the same address, the first is kept.
    explicit AllocationMap(std::vector<NamedMemory> memory);

    /// In rising order.
    [[nodiscard]] const std::vector<AddressRange>& allocations() const { return allocations_; }

    /// The first of these values that is a pointer, if all that are lead into one allocation. The others are offsets.
    [[nodiscard]] std::optional<std::uint64_t> only_pointer(const std::vector<std::uint64_t>& values) const;
    /// `pointer` must lie in one.
    [[nodiscard]] AddressRange allocation_at(std::uint64_t pointer) const;

    /// Holds a stray address to the allocation of `pointer`, or with none to the nearest.
    [[nodiscard]] Overrun overrun_at(std::uint64_t address, std::optional<std::uint64_t> pointer) const;

private:
    [[nodiscard]] std::size_t nearest(std::uint64_t address) const;

    std::vector<NamedMemory> memory_;
    std::vector<AddressRange> allocations_;
    std::vector<std::size_t> allocation_of_;  // for each of `memory_`
};

}  // namespace spillway
