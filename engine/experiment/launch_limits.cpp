#include "engine/experiment/launch_limits.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/text.hpp"
#include "engine/compile/flags.hpp"
#include "engine/device/gpu.hpp"

namespace spillway {
namespace {

bool has_sizes(const Dim3& given, const std::array<int, 3>& required) {
    return std::cmp_equal(given.x, required[0]) && std::cmp_equal(given.y, required[1]) &&
           std::cmp_equal(given.z, required[2]);
}

/// The registers that the kernel starts with as it is written, if its source or its build says.
std::optional<int> intended_registers(const Build& build, const EntryPoint& entry) {
    constexpr int register_file = 65536;
    if (entry.max_registers) return entry.max_registers;
    if (entry.max_threads && entry.min_blocks)
        return register_file / (*entry.max_threads * std::max(*entry.min_blocks, 1)) / 8 * 8;
    return built_cap(build.options);
}

/// setmaxnreg.inc waits until the block has registers to spare, and the block has only those that it started with.
/// Which warpgroups raise theirs is not known: at least one does, and at most all but one.
Result<> check_setmaxnreg(const Build& build, const Kernel& kernel, const Dim3& block) {
    const EntryPoint& entry = kernel.entry;
    const auto is_ignored = [](const Diagnostic& said) { return is_ignored_setmaxnreg(said.kind); };
    const bool is_capped = build.options.cap != built_cap(build.options) && build.options.cap;
    if (!entry.raised_registers || (!is_capped && std::ranges::any_of(build.diagnostics, is_ignored))) return {};
    const double groups = std::ceil(block.volume() / 128);
    const int registers = (kernel.resources.registers + 7) / 8 * 8;
    const auto needed_by = [&](double raising) {
        const double lowered = entry.lowered_registers.value_or(*entry.raised_registers);
        return static_cast<int>(
                   std::ceil(((raising * *entry.raised_registers) + ((groups - raising) * lowered)) / groups / 8)) *
               8;
    };
    const int enough = needed_by(std::max(groups - 1, 1.0));
    const int needed =
        std::clamp(is_capped ? intended_registers(build, entry).value_or(enough) : 0, needed_by(1), enough);
    if (registers >= needed) return {};
    return bad_input(
        fmt("setmaxnreg.inc asks for {} registers, and could wait for them for ever: a block of {:.0f} threads "
            "must start with {} per thread, and this build has {}.",
            *entry.raised_registers, block.volume(), needed, kernel.resources.registers));
}

}  // namespace

Result<> check_block_for(const Kernel& kernel, const Dim3& block) {
    SPILLWAY_TRY(check_block(block));
    if (const auto most = kernel.entry.max_threads; most && block.volume() > *most)
        return bad_input(
            fmt("The block has {:.0f} threads, but the kernel's __launch_bounds__ allow {}. Use a smaller block.",
                block.volume(), *most));
    if (const auto& required = kernel.entry.required_block; required && !has_sizes(block, *required))
        return bad_input(
            fmt("The block is {} x {} x {}, but the kernel's __block_size__ (.reqntid) requires {} x {} x {}.", block.x,
                block.y, block.z, (*required)[0], (*required)[1], (*required)[2]));
    return {};
}

Result<> check_launch(const Build& build, const Kernel& kernel, const LaunchConfig& config) {
    SPILLWAY_TRY(check_block_for(kernel, config.block));
    if (const auto& required = kernel.entry.required_cluster;
        required && config.cluster && !has_sizes(*config.cluster, *required))
        return bad_input(fmt("The cluster is {} x {} x {}, but the kernel requires {} x {} x {}.", config.cluster->x,
                             config.cluster->y, config.cluster->z, (*required)[0], (*required)[1], (*required)[2]));
    SPILLWAY_TRY(check_grid(config));
    return check_setmaxnreg(build, kernel, config.block);
}

}  // namespace spillway
