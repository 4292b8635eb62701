#include "engine/launch/admission.hpp"

#include "engine/base/text.hpp"

namespace spillway {
namespace {

Result<KernelLimits> limits_of(CUfunction function) {
    KernelLimits limits;
    for (const auto& [value, attribute] : {std::pair{&limits.max_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
                                           {&limits.registers, CU_FUNC_ATTRIBUTE_NUM_REGS},
                                           {&limits.static_shared_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES}})
        SPILLWAY_TRY(
            check(driver().cuFuncGetAttribute(value, attribute, function), "Querying the kernel's attributes"));
    return limits;
}

}  // namespace

Result<int> admit(CUfunction function, const LaunchConfig& config, const Gpu& gpu) {
    SPILLWAY_LET(limits, limits_of(function));
    SPILLWAY_TRY(check_launch_config(config, limits, gpu));
    SPILLWAY_TRY(check(
        driver().cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, config.shared_bytes),
        "Setting the dynamic shared memory limit", ErrorKind::bad_input));
    if (config.carveout)
        driver().cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, *config.carveout);
    if (config.cache_config) driver().cuFuncSetCacheConfig(function, static_cast<CUfunc_cache>(*config.cache_config));
    constexpr int portable_cluster = 8;
    if (config.cluster && config.cluster->volume() > portable_cluster)
        driver().cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
    int blocks = 0;
    SPILLWAY_TRY(check(driver().cuOccupancyMaxActiveBlocksPerMultiprocessor(
                           &blocks, function, static_cast<int>(config.block.volume()), config.shared_bytes),
                       "Querying the driver's occupancy", ErrorKind::bad_input));
    if (config.cooperative && config.grid.volume() > blocks * gpu.multiprocessors)
        return bad_input(
            fmt("A cooperative launch must fit on the GPU at once: the grid has {:.0f} blocks, and the limit "
                "for this build is {} ({} on each of {} multiprocessors).",
                config.grid.volume(), blocks * gpu.multiprocessors, blocks, gpu.multiprocessors));
    return blocks;
}

}  // namespace spillway
