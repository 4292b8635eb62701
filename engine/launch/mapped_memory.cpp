#include "engine/launch/mapped_memory.hpp"

#include <bit>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

/// The driver takes a reservation's address only as a hint, and mostly moves one that is aligned to less than this.
constexpr std::uint64_t reservation_unit = std::uint64_t{32} << 20U;

/// The allocations of one kind, or of both, rounded out to whole units and merged where they touch. Those of
/// both take in the rest of each pool, so that nothing else is put there and any access to it faults.
std::vector<MappedMemory::Range> ranges_of(const std::vector<CapturedMemory>& all, std::optional<MemoryKind> kind,
                                           std::uint64_t unit) {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> bounds;
    for (const CapturedMemory& memory : all) {
        const MemoryRange range = memory.pool && !kind ? *memory.pool : MemoryRange{memory.address, memory.bytes};
        if (memory.is_mapped() && memory.kind == kind.value_or(memory.kind))
            bounds.emplace_back(range.address / unit * unit, (range.end() + unit - 1) / unit * unit);
    }
    std::ranges::sort(bounds);
    std::vector<MappedMemory::Range> ranges;
    for (const auto& [start, end] : bounds) {
        if (ranges.empty() || start > ranges.back().start + ranges.back().bytes) ranges.push_back({start});
        ranges.back().bytes = std::max<std::uint64_t>(ranges.back().bytes, end - ranges.back().start);
    }
    return ranges;
}

}  // namespace

Result<MappedMemory> MappedMemory::create(const std::vector<CapturedMemory>& memory, int device) {
    MappedMemory made;
    for (const Range range : ranges_of(memory, std::nullopt, reservation_unit)) SPILLWAY_TRY(made.reserve(range));
    SPILLWAY_TRY(made.map_only(memory, device));
    return made;
}

Result<> MappedMemory::map_only(const std::vector<CapturedMemory>& memory, int device) {
    mappings_.clear();
    for (const MemoryKind kind : {MemoryKind::device, MemoryKind::host})
        for (const Range range : ranges_of(memory, kind, gpu_page_bytes)) SPILLWAY_TRY(map(range, kind, device));
    return {};
}

Result<> MappedMemory::reserve(Range range) {
    CUdeviceptr start = 0;
    SPILLWAY_TRY(check(driver().cuMemAddressReserve(&start, range.bytes, 0, range.start, 0),
                       "Reserving the captured addresses", ErrorKind::bad_input));
    reservations_.emplace_back(std::bit_cast<void*>(start), Free{range.bytes});
    if (start == range.start) return {};
    return fail(ErrorKind::address_taken,
                fmt("The captured addresses from {:#x} on are in use in the launch worker. Capture the launch again, "
                    "with address space randomisation on.",
                    range.start));
}

Result<MappedMemory> MappedMemory::create_between_guards(std::uint64_t bytes, GuardAccess access, int device) {
    MappedMemory made;
    bytes = (bytes + gpu_page_bytes) / gpu_page_bytes * gpu_page_bytes;
    CUdeviceptr start = 0;
    const std::uint64_t reserved = bytes + (2 * reservation_unit);
    SPILLWAY_TRY(
        check(driver().cuMemAddressReserve(&start, reserved, 0, 0, 0), "Reserving addresses", ErrorKind::bad_input));
    made.reservations_.emplace_back(std::bit_cast<void*>(start), Free{reserved});
    made.between_guards_ = {start + reservation_unit, bytes};
    SPILLWAY_TRY(made.map(made.between_guards_, MemoryKind::device, device));
    if (access == GuardAccess::none) return made;
    const CUmemAccessDesc reading{{CU_MEM_LOCATION_TYPE_DEVICE, device}, CU_MEM_ACCESS_FLAGS_PROT_READ};
    for (const CUdeviceptr guard : {start, start + reservation_unit + bytes}) {
        SPILLWAY_TRY(made.map({guard, reservation_unit}, MemoryKind::device, device));
        SPILLWAY_TRY(wait_for_gpu(60));  // it is being cleared
        SPILLWAY_TRY(check(driver().cuMemSetAccess(guard, reservation_unit, &reading, 1), "Protecting memory",
                           ErrorKind::bad_input));
    }
    return made;
}

Result<> MappedMemory::map(Range range, MemoryKind kind, int device) {
    const CUmemLocation gpu{CU_MEM_LOCATION_TYPE_DEVICE, device};
    const std::string doing = fmt("Allocating {} of {} memory for the capture", format_bytes(range.bytes),
                                  kind == MemoryKind::host ? "pinned host" : "device");
    // Memory on a named NUMA node needs the SYS_NICE capability, which containers lack. Only driver 580 has the other.
    const std::vector<CUmemLocation> places =
        kind == MemoryKind::host
            ? std::vector<CUmemLocation>{{CU_MEM_LOCATION_TYPE_HOST, 0}, {CU_MEM_LOCATION_TYPE_HOST_NUMA, 0}}
            : std::vector{gpu};
    CUmemGenericAllocationHandle handle = 0;
    CUresult created = CUDA_ERROR_NOT_SUPPORTED;
    for (const CUmemLocation& place : places) {
        const CUmemAllocationProp properties{.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = place};
        if (created != CUDA_SUCCESS) created = driver().cuMemCreate(&handle, range.bytes, &properties, 0);
    }
    SPILLWAY_TRY(check(created, doing, ErrorKind::bad_input));
    const CUresult mapped = driver().cuMemMap(range.start, range.bytes, 0, handle, 0);
    driver().cuMemRelease(handle);  // the mapping keeps the memory
    SPILLWAY_TRY(check(mapped, doing, ErrorKind::bad_input));
    mappings_.emplace_back(std::bit_cast<void*>(range.start), Unmap{range.bytes});
    const CUmemAccessDesc access{gpu, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    SPILLWAY_TRY(check(driver().cuMemSetAccess(range.start, range.bytes, &access, 1), doing, ErrorKind::bad_input));
    return check(driver().cuMemsetD8(range.start, 0, range.bytes), doing);
}

}  // namespace spillway
