#include "engine/launch/allocation_map.hpp"

#include <algorithm>

namespace spillway {

AllocationMap::AllocationMap(std::vector<NamedMemory> memory) : memory_(std::move(memory)) {
    const auto start_of = [](const NamedMemory& each) { return each.range.start; };
    std::erase_if(memory_, [](const NamedMemory& each) { return each.range.start == 0 || each.range.bytes == 0; });
    std::ranges::stable_sort(memory_, {}, start_of);
    memory_.erase(std::ranges::unique(memory_, {}, start_of).begin(), memory_.end());
    for (std::size_t i = 0; i < memory_.size(); ++i) {
        if (i > 0 && memory_[i].captured && memory_[i].captured == memory_[i - 1].captured)
            allocations_.back().bytes = memory_[i].range.end() - allocations_.back().start;
        else
            allocations_.push_back(memory_[i].range);
        allocation_of_.push_back(allocations_.size() - 1);
    }
}

std::size_t AllocationMap::nearest(std::uint64_t address) const {
    const std::size_t next =
        std::ranges::upper_bound(memory_, address, {}, [](const NamedMemory& each) { return each.range.start; }) -
        memory_.begin();
    if (next == 0) return 0;
    const AddressRange& last = memory_[next - 1].range;
    const bool is_last_nearer =
        next == memory_.size() || last.holds(address) || address - last.end() < memory_[next].range.start - address;
    return is_last_nearer ? next - 1 : next;
}

AddressRange AllocationMap::allocation_at(std::uint64_t pointer) const {
    return allocations_[allocation_of_[nearest(pointer)]];
}

std::optional<std::uint64_t> AllocationMap::only_pointer(const std::vector<std::uint64_t>& values) const {
    constexpr std::uint64_t least_address = std::uint64_t{1} << 32U;
    constexpr std::uint64_t address_space = std::uint64_t{1} << 57U;
    std::optional<std::uint64_t> found;
    for (const std::uint64_t value : memory_.empty() ? std::vector<std::uint64_t>() : values) {
        const AddressRange allocation = allocation_at(value);
        if (allocation.holds(value) && (!found || allocation.holds(*found)))
            found = found.value_or(value);
        else if (value >= least_address && value < address_space)  // into another allocation, or just outside one
            return std::nullopt;
    }
    return found;
}

Overrun AllocationMap::overrun_at(std::uint64_t address, std::optional<std::uint64_t> pointer) const {
    if (memory_.empty()) return {.offset = static_cast<std::int64_t>(address)};
    const std::size_t index = nearest(pointer.value_or(address));
    const NamedMemory& memory = memory_[index];
    const AddressRange& allocation = allocations_[allocation_of_[index]];
    return {.buffer = memory.name,
            .elements = memory.range.bytes == allocation.bytes ? memory.elements : 0,
            .captured = memory.captured,
            .allocation_bytes = allocation.bytes,
            .offset = static_cast<std::int64_t>(address - allocation.start)};
}

}  // namespace spillway
