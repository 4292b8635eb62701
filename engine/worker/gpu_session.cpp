#include "engine/worker/gpu_session.hpp"

#include "engine/launch/support_kernels.hpp"
#include "engine/worker/own_kernels.hpp"

namespace spillway {

OpeningGpu open_gpu_session(CompilePool& pool, Launcher& launcher, const Result<Gpu>& gpu,
                            const std::stop_token& stop) {
    return std::async(std::launch::async, [&pool, &launcher, gpu, stop]() -> Result<GpuSession> {
        SPILLWAY_TRY(gpu);
        auto compiling =
            std::async(std::launch::async, [&] { return compile_own_kernels(pool, support_kernels(), *gpu, stop); });
        SPILLWAY_LET(free_bytes, launcher.open(gpu->index, stop));
        SPILLWAY_LET(support, compiling.get());
        return GpuSession{*gpu, free_bytes, std::move(support), pool.toolchain().cupti};
    });
}

}  // namespace spillway
