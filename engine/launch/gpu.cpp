#include "engine/launch/gpu.hpp"

#include "engine/base/text.hpp"

namespace spillway {

std::string cuda_version_text(int version) {
    return fmt("{}.{}", version / 1000, version % 1000 / 10);
}

bool runs_on(const Gpu& gpu, int capability, std::string_view suffix) {
    if (suffix == "a") return capability == gpu.capability;
    return capability / 10 == gpu.capability / 10 && capability <= gpu.capability;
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

Result<> check_shape(const Shape& shape, const KernelLimits& kernel, const Gpu& gpu) {
    const auto& [grid, block, cluster, shared_bytes, cooperative] = shape;
    const double threads = block.volume();
    SPILLWAY_TRY(check_block(block));
    if (grid.y > 65535 || grid.z > 65535)
        return bad_input(fmt("The grid is {} x {} x {}; the limit for y and z is 65535.", grid.x, grid.y, grid.z));
    if (threads > kernel.max_threads)
        return bad_input(
            fmt("The block has {:.0f} threads, but this build's {} registers a thread or its __launch_bounds__ "
                "allow {}. Use a smaller block or a lower cap.",
                threads, kernel.registers, kernel.max_threads));
    if (shared_bytes > gpu.max_shared_bytes - kernel.static_shared_bytes)
        return bad_input(
            fmt("The block needs {} B of static and {} B of dynamic shared memory; this GPU's limit is {} B.",
                kernel.static_shared_bytes, shared_bytes, gpu.max_shared_bytes));
    if (cluster && gpu.capability < 90) return bad_input("Clusters need compute capability 9.0 or later.");
    if (cluster && (grid.x % cluster->x != 0 || grid.y % cluster->y != 0 || grid.z % cluster->z != 0))
        return bad_input(fmt("The grid, {} x {} x {}, is not a whole number of clusters of {} x {} x {}.", grid.x,
                             grid.y, grid.z, cluster->x, cluster->y, cluster->z));
    return {};
}

}  // namespace spillway
