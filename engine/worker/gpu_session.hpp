#pragma once

#include <future>

#include "engine/worker/compile_pool.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway {

/// A GPU that a launcher has open, with all that its launches need beside the user's kernel.
struct GpuSession {
    Gpu gpu;
    std::uint64_t free_memory_bytes = 0;
    std::string support_cubin;
    fs::path cupti;

    [[nodiscard]] Preparation preparation_of(Workload workload) const {
        return {.device = gpu.index, .support_cubin = support_cubin, .workload = std::move(workload), .cupti = cupti};
    }
};

using OpeningGpu = std::shared_future<Result<GpuSession>>;

/// The driver starts, and the support kernels compile, while the caller goes on. It must not use the launcher until
/// then. Where `gpu` is an error, so is the session.
[[nodiscard]] OpeningGpu open_gpu_session(CompilePool& pool, Launcher& launcher, const Result<Gpu>& gpu,
                                          const std::stop_token& stop);

}  // namespace spillway
