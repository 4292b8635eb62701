#include "engine/recorder/allocations.hpp"

#include <cstring>

namespace spillway::recorder {
namespace {

std::uint64_t as_address(const void* pointer) {
    return reinterpret_cast<std::uint64_t>(pointer);
}

}  // namespace

void Allocations::note(CUpti_CallbackId function, const void* parameters) {
// The parameters of a call, and of its twin for the per-thread default stream, are one struct.
#define SPILLWAY_ON(name, statement)                                       \
    case CUPTI_DRIVER_TRACE_CBID_##name: {                                 \
        const auto& call = *static_cast<const name##_params*>(parameters); \
        return statement;                                                  \
    }
    constexpr MemoryKind device = MemoryKind::device;
    constexpr MemoryKind host = MemoryKind::host;
    switch (function) {
        SPILLWAY_ON(cuMemAlloc_v2, add(*call.dptr, {device, call.bytesize}))
        SPILLWAY_ON(cuMemAllocPitch_v2, add(*call.dptr, {device, *call.pPitch * call.Height}))
        SPILLWAY_ON(cuMemAllocManaged, add(*call.dptr, {device, call.bytesize}))
        SPILLWAY_ON(cuMemAllocAsync, add(*call.dptr, {device, call.bytesize}))
        SPILLWAY_ON(cuMemAllocAsync_ptsz, add(*call.dptr, {device, call.bytesize}))
        SPILLWAY_ON(cuMemAllocFromPoolAsync, add(*call.dptr, {device, call.bytesize}))
        SPILLWAY_ON(cuMemAllocFromPoolAsync_ptsz, add(*call.dptr, {device, call.bytesize}))
        SPILLWAY_ON(cuMemMap, add(call.ptr, {device, call.size, true}))
        SPILLWAY_ON(cuMemHostAlloc, add(as_address(*call.pp), {host, call.bytesize}))
        SPILLWAY_ON(cuMemAllocHost_v2, add(as_address(*call.pp), {host, call.bytesize}))
        SPILLWAY_ON(cuMemHostRegister_v2, add(as_address(call.p), {host, call.bytesize}))
        SPILLWAY_ON(cuMemFree_v2, erase(call.dptr))
        SPILLWAY_ON(cuMemFreeAsync, erase(call.dptr))
        SPILLWAY_ON(cuMemFreeAsync_ptsz, erase(call.dptr))
        SPILLWAY_ON(cuMemUnmap, erase(call.ptr, call.size))
        SPILLWAY_ON(cuMemFreeHost, erase(as_address(call.p)))
        SPILLWAY_ON(cuMemHostUnregister, erase(as_address(call.p)))
        SPILLWAY_ON(cuTexObjectCreate, add_texture(*call.pTexObject, *call.pResDesc, call.pTexDesc))
        SPILLWAY_ON(cuSurfObjectCreate, add_texture(*call.pSurfObject, *call.pResDesc, nullptr))
        SPILLWAY_ON(cuTexObjectDestroy, void(textures_.erase(call.texObject)))
        SPILLWAY_ON(cuSurfObjectDestroy, void(textures_.erase(call.surfObject)))
        SPILLWAY_ON(cuArrayDestroy, void(std::erase_if(textures_, [&](const auto& entry) {
                        return entry.second.address == as_address(call.hArray);
                    })))
        default: return;
    }
#undef SPILLWAY_ON
}

void Allocations::add(std::uint64_t address, Allocation allocation) {
    if (address == 0 || allocation.bytes == 0) return;
    erase(address, allocation.bytes);  // what went with a context was never freed
    allocations_[address] = allocation;
}

void Allocations::erase(std::uint64_t address, std::uint64_t bytes) {
    auto first = allocations_.upper_bound(address);
    if (first != allocations_.begin() && std::prev(first)->first + std::prev(first)->second.bytes > address) --first;
    allocations_.erase(first, allocations_.lower_bound(address + bytes));
}

void Allocations::add_texture(std::uint64_t handle, const CUDA_RESOURCE_DESC& resource,
                              const CUDA_TEXTURE_DESC* sampling) {
    LiveTexture live{handle, {.is_surface = sampling == nullptr}};
    Texture& texture = live.texture;
    if (resource.resType == CU_RESOURCE_TYPE_LINEAR) {
        const auto& linear = resource.res.linear;
        texture.shape = {.format = linear.format, .channels = linear.numChannels};
        texture.shape.width = linear.sizeInBytes / std::max<std::uint64_t>(texture.shape.element_bytes(), 1);
        live.address = linear.devPtr;
    } else if (resource.resType == CU_RESOURCE_TYPE_PITCH2D) {
        const auto& pitched = resource.res.pitch2D;
        texture.storage = TextureStorage::pitched;
        texture.shape = {pitched.width, pitched.height, 0, pitched.format, pitched.numChannels};
        texture.pitch_bytes = pitched.pitchInBytes;
        live.address = pitched.devPtr;
        // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the driver fills it
    } else if (CUDA_ARRAY3D_DESCRIPTOR array{};
               resource.resType == CU_RESOURCE_TYPE_ARRAY &&
               api().cuArray3DGetDescriptor(&array, resource.res.array.hArray) == CUDA_SUCCESS) {
        texture.storage = TextureStorage::array;
        texture.shape = {array.Width, array.Height, array.Depth, array.Format, array.NumChannels, array.Flags};
        live.address = as_address(resource.res.array.hArray);
    }
    if (sampling != nullptr) {
        std::ranges::copy(sampling->addressMode, texture.address_modes.begin());
        std::memcpy(texture.border_bits.data(), sampling->borderColor, sizeof sampling->borderColor);
        texture.filter_mode = sampling->filterMode;
        texture.flags = sampling->flags;
    }
    textures_.erase(handle);
    if (texture.shape.bytes() > 0) textures_[handle] = live;
}

std::vector<ArgumentPointer> Allocations::pointers_in(const std::vector<std::string>& parameters) const {
    constexpr std::size_t most_pointers = 64;
    std::vector<ArgumentPointer> pointers;
    for (std::size_t i = 0; i < parameters.size(); ++i)
        for (std::size_t at = 0; at + 8 <= parameters[i].size() && pointers.size() < most_pointers; at += 8) {
            std::uint64_t word = 0;
            std::memcpy(&word, parameters[i].data() + at, sizeof word);
            auto found = allocations_.upper_bound(word);
            if (found == allocations_.begin()) continue;
            --found;
            if (word - found->first >= found->second.bytes) continue;
            // Neighbouring mappings are one allocation, and looking for its start would take long.
            pointers.push_back(
                {i, at, word, found->second.is_mapping ? 1 : found->first, found->second.kind == MemoryKind::host});
        }
    return pointers;
}

void Allocations::note_graph_memory(MemoryRange range) {
    if (range.bytes == 0) return erase(range.address);
    add(range.address, {MemoryKind::device, range.bytes});
}

ProgramMemory Allocations::memory() const {
    ProgramMemory program;
    bool follows_mapping = false;
    for (const auto& [address, allocation] : allocations_) {
        auto& listed = program.allocations;
        if (follows_mapping && allocation.is_mapping && listed.back().address + listed.back().bytes == address)
            listed.back().bytes += allocation.bytes;
        else
            listed.push_back({allocation.kind, address, allocation.bytes});
        follows_mapping = allocation.is_mapping;
    }
    for (const auto& [handle, texture] : textures_) program.textures.push_back(texture);
    return program;
}

}  // namespace spillway::recorder
