#include "engine/device/gpu.hpp"

#include "engine/base/text.hpp"

namespace spillway {

std::string cuda_version_text(int version) {
    return fmt("{}.{}", version / 1000, version % 1000 / 10);
}

Result<> check_driver(const Gpu& gpu, std::string_view compiler_version) {
    if (leading_integer(compiler_version).value_or(0) <= gpu.driver_cuda / 1000) return {};
    return fail(ErrorKind::missing,
                fmt("The driver runs CUDA {} at most, but the compiler is {}. Update the driver, or name a CUDA {} "
                    "toolkit with --toolkit.",
                    cuda_version_text(gpu.driver_cuda), compiler_version, gpu.driver_cuda / 1000));
}

Result<> check_block(const Dim3& block) {
    if (block.volume() > 1024)
        return bad_input(fmt("The block has {:.0f} threads; the limit is 1024.", block.volume()));
    if (block.z > 64) return bad_input(fmt("The block's z size is {}; the limit is 64.", block.z));
    return {};
}

Result<> check_grid(const LaunchConfig& config) {
    const Dim3& grid = config.grid;
    for (const auto& [axis, size] : {std::pair{'y', grid.y}, {'z', grid.z}})
        if (size > 65535)
            return bad_input(fmt("The grid's {} size is {}; the limit is 65,535. Put the long axis in x.", axis,
                                 format_number(size)));
    if (!config.cluster) return {};
    const Dim3& cluster = *config.cluster;
    if (cluster.volume() > 16)
        return bad_input(fmt("The cluster has {:.0f} blocks; the limit is 16, or 8 on some GPUs.", cluster.volume()));
    if (grid.x % cluster.x != 0 || grid.y % cluster.y != 0 || grid.z % cluster.z != 0)
        return bad_input(fmt("The grid, {} x {} x {}, is not a whole number of clusters of {} x {} x {}.", grid.x,
                             grid.y, grid.z, cluster.x, cluster.y, cluster.z));
    return {};
}

Result<> check_launch_config(const LaunchConfig& config, const KernelLimits& kernel, const Gpu& gpu) {
    const double threads = config.block.volume();
    const int shared_bytes = config.shared_bytes;
    SPILLWAY_TRY(check_block(config.block));
    SPILLWAY_TRY(check_grid(config));
    if (threads > kernel.max_threads)
        return bad_input(
            fmt("The block has {:.0f} threads, but this build's {} registers per thread or its __launch_bounds__ "
                "allow {}. Use a smaller block or a lower cap.",
                threads, kernel.registers, kernel.max_threads));
    if (shared_bytes > gpu.max_shared_bytes - kernel.static_shared_bytes)
        return bad_input(
            fmt("The block needs {} B of static and {} B of dynamic shared memory; this GPU's limit is {} B.",
                kernel.static_shared_bytes, shared_bytes, gpu.max_shared_bytes));
    if (config.cluster && gpu.capability < 90) return bad_input("Clusters need compute capability 9.0 or later.");
    return {};
}

}  // namespace spillway
