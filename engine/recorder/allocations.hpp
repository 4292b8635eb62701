#pragma once

#include <map>

#include "engine/capture/reachable.hpp"
#include "engine/recorder/libraries.hpp"

namespace spillway::recorder {

/// The memory and the texture objects that the program has now, learnt from its calls of the driver.
class Allocations {
public:
    /// For a call that has succeeded.
    void note(CUpti_CallbackId function, const void* parameters);

    /// For a graph's node that allocates memory, or with no bytes for one that frees it.
    void note_graph_memory(MemoryRange range);

    [[nodiscard]] std::vector<ArgumentPointer> pointers_in(const std::vector<std::string>& parameters) const;

    /// Without a module's variables, or a way to read it.
    [[nodiscard]] ProgramMemory memory() const;

private:
    struct Allocation {
        MemoryKind kind = MemoryKind::device;
        std::uint64_t bytes = 0;
        bool is_mapping = false;  // made by cuMemMap, whose neighbours are one allocation to the program
    };

    void add(std::uint64_t address, Allocation allocation);
    void erase(std::uint64_t address, std::uint64_t bytes = 1);
    void add_texture(std::uint64_t handle, const CUDA_RESOURCE_DESC& resource, const CUDA_TEXTURE_DESC* sampling);

    std::map<std::uint64_t, Allocation> allocations_;
    std::map<std::uint64_t, LiveTexture> textures_;
};

}  // namespace spillway::recorder
