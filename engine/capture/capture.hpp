#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/result.hpp"
#include "engine/capture/launch_summary.hpp"
#include "engine/device/launch_config.hpp"
#include "engine/device/texture.hpp"

namespace spillway {

inline constexpr std::uint64_t capture_block_bytes = std::uint64_t{4} << 20U;
inline constexpr std::uint64_t default_capture_limit = std::uint64_t{8} << 30U;
inline constexpr std::size_t max_captured_allocations = 20'000;
inline constexpr std::size_t max_recorded_launches = 3;  // of one kernel

/// The unit in which a replay maps memory.
inline constexpr std::uint64_t gpu_page_bytes = std::uint64_t{2} << 20U;

struct MemoryRange {
    std::uint64_t address = 0;
    std::uint64_t bytes = 0;

    [[nodiscard]] std::uint64_t end() const { return address + bytes; }
    [[nodiscard]] bool holds(std::uint64_t place) const { return place - address < bytes; }
    auto operator<=>(const MemoryRange&) const = default;
};

enum class MemoryKind { device, host, variable, constant, array };

/// The first pointer to an allocation that was found in other memory.
struct CapturedPointer {
    std::size_t holder = 0;  // an earlier entry of `Capture::memory`
    std::uint64_t offset = 0;
    std::uint64_t value = 0;
    bool operator==(const CapturedPointer&) const = default;
};

/// An allocation, a variable or a CUDA array that the kernel can reach.
struct CapturedMemory {
    MemoryKind kind = MemoryKind::device;
    std::uint64_t address = 0;  // in the program; for an array, its handle
    std::uint64_t bytes = 0;
    std::string symbol;  // of a variable
    ArrayShape shape;    // of an array
    std::optional<CapturedPointer> pointer;
    std::vector<std::uint64_t> changed_blocks;  // in order
    std::optional<MemoryRange> pool;            // the allocation, if this is only some pages of one

    /// Whether a replay puts it at the same address.
    [[nodiscard]] bool is_mapped() const { return kind == MemoryKind::device || kind == MemoryKind::host; }
    [[nodiscard]] bool holds(std::uint64_t place) const { return place - address < bytes; }
    [[nodiscard]] std::uint64_t blocks() const { return (bytes + capture_block_bytes - 1) / capture_block_bytes; }
    bool operator==(const CapturedMemory&) const = default;
};

struct CapturedTexture {
    std::uint64_t handle = 0;
    Texture texture;
    std::size_t memory = 0;
    std::uint64_t offset = 0;
    bool operator==(const CapturedTexture&) const = default;
};

/// Where a captured launch came from.
struct CaptureOrigin {
    std::string program;
    std::string folder;
    std::string source;  // by the cubin's line information; empty if it has none
    std::string gpu;
    std::uint64_t launch_index = 0;        // among the kernel's launches in its process
    std::optional<std::uint64_t> time_ns;  // of that launch, by CUPTI
    std::optional<std::uint64_t>
        repeat_ns;  // the median of the next launches with the same configuration and arguments

    std::optional<int> local_bytes;         // of a thread
    std::optional<int> spill_instructions;  // marked from CUDA 13 on

    /// Recording empties the GPU and reads all memory just before the launch, so its repeats tell its usual time
    /// better, unless they are so far off that they must have done other work.
    [[nodiscard]] std::optional<std::uint64_t> usual_ns() const;
    bool operator==(const CaptureOrigin&) const = default;
};

/// One of the launches of a kernel that were recorded together.
struct SiblingCapture {
    std::uint64_t id = 0;
    std::uint64_t represented_ns = 0;  // the time of the kernel's launches that are more like it than like the others
    bool operator==(const SiblingCapture&) const = default;
};

/// What the whole program did with a captured kernel.
struct KernelInProgram {
    LaunchSummary summary;
    std::uint64_t launches = 0;  // more than the summary has, if some could not be read
    std::uint64_t kernel_ns = 0;
    std::uint64_t all_kernels_ns = 0;
    std::vector<SiblingCapture> siblings;  // this capture first; see `sibling_path`
    bool operator==(const KernelInProgram&) const = default;
};

/// One launch of a program: all that a capture file holds, but for the cubin and the memory's contents.
struct Capture {
    std::uint64_t id = 0;  // tells it from another capture in a file of the same name
    std::string symbol;
    int registers = 0;
    int capability = 0;
    LaunchConfig config;  // as the driver was given it
    std::vector<std::string> parameters;
    std::uint64_t stack_bytes = 0;  // the context's limits
    std::uint64_t heap_bytes = 0;
    std::optional<std::uint64_t> persisting_l2_bytes;
    std::optional<int> multiprocessors;  // of its green context
    std::uint64_t cubin_bytes = 0;
    std::vector<CapturedMemory> memory;
    std::vector<CapturedTexture> textures;
    CaptureOrigin origin;
    std::string remote_path;  // set in a file that only describes a capture on a remote machine
    std::optional<KernelInProgram> in_program;

    /// "scale<float, 4>".
    [[nodiscard]] std::string kernel() const;
    [[nodiscard]] std::uint64_t memory_bytes() const;
    bool operator==(const Capture&) const = default;
};

/// Whether sizes and indices fit one another, so that a replay may rely on them.
[[nodiscard]] Result<> check_capture(const Capture& capture);

}  // namespace spillway
