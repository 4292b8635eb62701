#include "engine/device/occupancy.hpp"

#include <algorithm>
#include <iterator>
#include <ranges>

#include <cuda_occupancy.h>

#include "engine/base/text.hpp"

namespace spillway {
namespace {

/// What cuda_occupancy.h needs to be told; it knows the allocation rules and block limits itself.
struct Multiprocessor {
    int capability;
    int threads;
    std::size_t shared_kib;
};

constexpr auto multiprocessors = std::to_array<Multiprocessor>({
    {50, 2048, 64},   {52, 2048, 96},   {53, 2048, 64},   {60, 2048, 64},   {61, 2048, 96},   {62, 2048, 64},
    {70, 2048, 96},   {72, 2048, 96},   {75, 1024, 64},   {80, 2048, 164},  {86, 1536, 100},  {87, 1536, 164},
    {88, 1536, 100},  {89, 1536, 100},  {90, 2048, 228},  {100, 2048, 228}, {101, 1536, 228}, {103, 2048, 228},
    {110, 1536, 228}, {120, 1536, 100}, {121, 1536, 100},
});

cudaOccDeviceProp properties_of(const Multiprocessor& sm) {
    cudaOccDeviceProp properties;
    properties.computeMajor = sm.capability / 10;
    properties.computeMinor = sm.capability % 10;
    properties.maxThreadsPerBlock = 1024;
    properties.maxThreadsPerMultiprocessor = sm.threads;
    properties.regsPerBlock = sm.capability == 53 || sm.capability == 62 ? 32768 : 65536;
    properties.regsPerMultiprocessor = 65536;
    properties.warpSize = warp_size;
    properties.numSms = 1;
    properties.sharedMemPerBlock = std::size_t{48} * 1024;
    properties.sharedMemPerMultiprocessor = sm.shared_kib * 1024;
    properties.reservedSharedMemPerBlock = sm.capability >= 80 ? 1024 : 0;
    properties.sharedMemPerBlockOptin =
        sm.capability < 70 ? properties.sharedMemPerBlock
                           : properties.sharedMemPerMultiprocessor - properties.reservedSharedMemPerBlock;
    return properties;
}

/// Capabilities 1.0 to 1.3, which cuda_occupancy.h has forgotten.
constexpr std::array first_generation{10, 11, 12, 13};
constexpr BlockLimits first_generation_limits{512, 124, 16384};

/// These hand out registers by the block, for an even number of warps.
Occupancy first_generation_occupancy(int capability, const BlockDemand& demand) {
    constexpr int most_blocks = 8;
    const BlockLimits& limits = first_generation_limits;
    if (demand.threads > limits.threads) return {.limiters = {Limiter::warps}};
    if (demand.registers > limits.registers) return {.limiters = {Limiter::registers}};
    if (demand.shared_bytes > limits.shared_bytes) return {.limiters = {Limiter::shared}};

    const auto round_up = [](int value, int unit) { return (value + unit - 1) / unit * unit; };
    const auto fitting = [](int room, int each) { return each == 0 ? most_blocks + 1 : room / each; };
    const auto [sm_registers, register_unit, sm_warps] =
        capability < 12 ? std::array{8192, 256, 24} : std::array{16384, 512, 32};
    const int warps = round_up(demand.threads, warp_size) / warp_size;
    const std::array<std::pair<Limiter, int>, 4> fits{
        {{Limiter::registers,
          fitting(sm_registers, round_up(round_up(warps, 2) * warp_size * demand.registers, register_unit))},
         {Limiter::shared, fitting(limits.shared_bytes, round_up(demand.shared_bytes, 512))},
         {Limiter::warps, sm_warps / warps},
         {Limiter::blocks, most_blocks}}};

    Occupancy occupancy{.blocks_per_sm = std::ranges::min(std::views::values(fits))};
    occupancy.warps_per_sm = occupancy.blocks_per_sm * warps;
    occupancy.fraction = static_cast<double>(occupancy.warps_per_sm) / sm_warps;
    for (const auto& [limiter, blocks] : fits)
        if (blocks == occupancy.blocks_per_sm) occupancy.limiters.push_back(limiter);
    return occupancy;
}

}  // namespace

std::optional<Occupancy> occupancy_of(int capability, const BlockDemand& demand) {
    if (demand.threads < 1 || demand.registers < 0 || demand.shared_bytes < 0) return std::nullopt;
    if (std::ranges::contains(first_generation, capability)) return first_generation_occupancy(capability, demand);
    const auto* sm = std::ranges::find(multiprocessors, capability, &Multiprocessor::capability);
    if (sm == multiprocessors.end()) return std::nullopt;
    const cudaOccDeviceProp properties = properties_of(*sm);
    // The calculator's own sums overflow on absurd demands.
    if (demand.threads > properties.maxThreadsPerBlock) return Occupancy{.limiters = {Limiter::warps}};
    if (std::cmp_greater(demand.shared_bytes, properties.sharedMemPerMultiprocessor))
        return Occupancy{.limiters = {Limiter::shared}};

    cudaOccFuncAttributes attributes;
    attributes.maxThreadsPerBlock = properties.maxThreadsPerBlock;
    attributes.numRegs = demand.registers;
    attributes.numBlockBarriers = demand.barriers;
    attributes.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    attributes.maxDynamicSharedSizeBytes = demand.shared_bytes;
    const cudaOccDeviceState state;
    cudaOccResult result{};
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &attributes, &state, demand.threads,
                                                demand.shared_bytes) != CUDA_OCC_SUCCESS)
        return std::nullopt;

    Occupancy occupancy{.blocks_per_sm = result.activeBlocksPerMultiprocessor};
    occupancy.warps_per_sm = occupancy.blocks_per_sm * ((demand.threads + warp_size - 1) / warp_size);
    occupancy.fraction = static_cast<double>(occupancy.warps_per_sm * warp_size) / sm->threads;
    for (const auto& [bit, limiter] : {std::pair{OCC_LIMIT_REGISTERS, Limiter::registers},
                                       {OCC_LIMIT_SHARED_MEMORY, Limiter::shared},
                                       {OCC_LIMIT_WARPS, Limiter::warps},
                                       {OCC_LIMIT_BLOCKS, Limiter::blocks}})
        if ((result.limitingFactors & bit) != 0) occupancy.limiters.push_back(limiter);
    // The calculator counts a shortage of barriers as its limit on blocks.
    const BlockDemand one_barrier{demand.threads, demand.registers, demand.shared_bytes, 1};
    if (demand.barriers > 1 && occupancy_of(capability, one_barrier)->blocks_per_sm > occupancy.blocks_per_sm)
        occupancy.limiters = {Limiter::barriers};
    return occupancy;
}

std::optional<BlockLimits> block_limits(int capability) {
    if (std::ranges::contains(first_generation, capability)) return first_generation_limits;
    const auto* sm = std::ranges::find(multiprocessors, capability, &Multiprocessor::capability);
    if (sm == multiprocessors.end()) return std::nullopt;
    const cudaOccDeviceProp properties = properties_of(*sm);
    return BlockLimits{properties.maxThreadsPerBlock, 255, static_cast<int>(properties.sharedMemPerBlockOptin)};
}

std::vector<int> known_capabilities() {
    std::vector<int> all(first_generation.begin(), first_generation.end());
    std::ranges::transform(multiprocessors, std::back_inserter(all), &Multiprocessor::capability);
    return all;
}

std::string describe(const std::vector<Limiter>& limiters) {
    std::vector<std::string> words;
    words.reserve(limiters.size());
    for (const Limiter limiter : limiters)
        words.push_back(limiter == Limiter::shared ? "shared memory" : limiter_names[limiter]);
    return join(words, " and ");
}

std::string describe(const Occupancy& occupancy) {
    if (occupancy.blocks_per_sm == 0)
        return fmt("Not one block fits on a multiprocessor, for lack of {}.", describe(occupancy.limiters));
    return fmt("{} occupancy, limited by {}: {} and {} on a multiprocessor.", format_percent(occupancy.fraction),
               describe(occupancy.limiters), count_of(occupancy.blocks_per_sm, "block", "blocks"),
               count_of(occupancy.warps_per_sm, "warp", "warps"));
}

}  // namespace spillway
