#include "engine/device/launch_resources.hpp"

#include "engine/base/text.hpp"
#include "engine/device/gpu_models.hpp"

namespace spillway {

namespace {

int resident_threads(int capability) {
    constexpr int divides_every_limit = 128;
    return warp_size * occupancy_of(capability, {divides_every_limit, 1}).value_or(Occupancy{}).warps_per_sm;
}

}  // namespace

int largest_block(int capability, int registers) {
    int threads = max_block_threads;
    while (threads > warp_size &&
           occupancy_of(capability, {threads, registers}).value_or(Occupancy{1}).blocks_per_sm == 0)
        threads -= warp_size;
    return threads;
}

int most_registers(int capability, int threads) {
    int registers = 255;
    while (registers > 1 && largest_block(capability, registers) < threads) --registers;
    return registers;
}

std::optional<LaunchProblem> why_block_does_not_fit(int capability, const BlockDemand& demand) {
    constexpr int registers_of_multiprocessor = 65536;
    const auto limits = block_limits(capability);
    const int threads = demand.threads;
    if (!limits || threads > limits->threads) return std::nullopt;
    if (demand.shared_bytes > limits->shared_bytes)
        return LaunchProblem{
            fmt("A block needs {} of shared memory, and on sm_{} it can have {}.",
                format_plain_bytes(demand.shared_bytes), capability, format_plain_bytes(limits->shared_bytes)),
            "Use less shared memory in each block."};
    if (occupancy_of(capability, {threads, demand.registers}).value_or(Occupancy{1}).blocks_per_sm > 0)
        return std::nullopt;
    const int asked = threads * demand.registers;
    return LaunchProblem{
        fmt("{} threads with {} registers each need {} registers{} a block can have {}. The launch fails with \"too "
            "many resources "
            "requested for launch\". With this block, at most {} registers per thread fit.",
            threads, demand.registers, format_number(asked),
            asked > registers_of_multiprocessor ? ", and"
                                                : ", and more as they are allocated 8 registers and 4 warps at a time;",
            format_number(registers_of_multiprocessor), most_registers(capability, threads)),
        fmt("Add __launch_bounds__({}) to the kernel, or launch at most {} threads per block.", threads,
            largest_block(capability, demand.registers)),
        fmt("__launch_bounds__({})", threads)};
}

std::optional<LaunchProblem> why_bounds_cannot_hold(int capability, int threads, int blocks) {
    const auto fitting = occupancy_of(capability, {threads, 1});
    if (!fitting || fitting->blocks_per_sm == 0 || fitting->blocks_per_sm >= blocks) return std::nullopt;
    const bool has_too_many_threads = threads * blocks > resident_threads(capability);
    return LaunchProblem{
        fmt("__launch_bounds__({}, {}) asks for {} on a multiprocessor, and one of sm_{} holds {}. So ptxas ignores "
            "the second number.",
            threads, blocks,
            has_too_many_threads ? format_number(threads * blocks) + " threads" : fmt("{} such blocks", blocks),
            capability, format_number(has_too_many_threads ? resident_threads(capability) : fitting->blocks_per_sm)),
        fmt("Write __launch_bounds__({}, {}) for this architecture.", threads, fitting->blocks_per_sm),
        fmt("__launch_bounds__({}, {})", threads, fitting->blocks_per_sm)};
}

std::string stack_reservation(int capability, int frame_bytes, const Gpu* gpu) {
    constexpr int default_stack_bytes = 1024;
    const int threads = resident_threads(capability);
    if (frame_bytes <= default_stack_bytes || threads == 0) return {};
    const std::uint64_t bytes = std::uint64_t{1} * frame_bytes * threads;
    std::vector models = gpu_models(capability);
    if (gpu != nullptr && gpu->capability == capability) models = {{gpu->name, capability, gpu->multiprocessors}};
    return fmt(
        "The driver reserves its stack frame of {} for every thread that can be resident, however small the launch: {} "
        "for each multiprocessor{}.",
        format_plain_bytes(frame_bytes), format_bytes(bytes),
        models.empty() ? ""
                       : fmt(", or {} for the {} of the {}", format_bytes(bytes * models[0].multiprocessors),
                             models[0].multiprocessors, models[0].name));
}

}  // namespace spillway
