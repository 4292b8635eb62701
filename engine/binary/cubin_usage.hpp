#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "engine/binary/slow_paths.hpp"

namespace spillway {

/// What a cubin records of one kernel. Registers, stack and shared memory are what 'cuobjdump -res-usage' prints.
struct CubinUsage {
    int registers = 0;
    std::optional<int> stack_bytes;  // with its callees'; none if the linker found no bound
    int frame_bytes = 0;
    bool hides_frames = false;  // it uses a stack that the cubin gives no size, as recursion does
    int shared_bytes = 0;
    int reserved_shared_bytes = 0;  // the part of that which the system reserves in every block
    int constant_bytes = 0;
    int barriers = 0;
    std::optional<int> spill_instructions;  // marked from CUDA 13 on
    std::optional<int> max_threads;
    std::optional<int> required_threads;
    bool is_relocatable = false;
    std::uint64_t code_hash = 0;               // of its instructions
    std::optional<SlowPathCounts> slow_paths;  // none if it calls code in another section, or before sm_70
};

struct CubinKernel {
    std::string_view symbol;
    CubinUsage usage;
};

[[nodiscard]] std::vector<CubinKernel> kernels_in_cubin(std::string_view cubin, int capability);

}  // namespace spillway
