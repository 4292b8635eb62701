#pragma once

#include <map>

#include "engine/capture/capture.hpp"
#include "engine/recorder/launch_call.hpp"

/// What shapes a launch but is not in its call: the settings of its function, its stream and its context.
namespace spillway::recorder {

/// A kernel in its stream's context.
struct LoadedKernel {
    std::string symbol;
    CUfunction function = nullptr;
    CUmodule module = nullptr;
    Result<std::shared_ptr<const std::string>> cubin;
    std::vector<ParameterPlace> parameters;
    CUcontext context = nullptr;
    int multiprocessors = 0;
};

/// A launch, by a call or in a graph, with copies of its arguments.
struct KernelLaunch {
    std::shared_ptr<const LoadedKernel> kernel;
    LaunchConfig config;
    std::vector<std::string> parameters;

    /// Whether all its blocks may be on the GPU at once. Only such a kernel can wait for another, or for the host.
    [[nodiscard]] bool may_be_resident() const {
        const double blocks = config.grid.volume() / std::max(kernel->multiprocessors, 1);
        return blocks <= 32 && blocks * config.block.volume() <= 2048;
    }
};

/// The cache configuration of each function, which the driver has no call to read.
class CacheConfigs {
public:
    /// For a call that has succeeded.
    void note(CUpti_CallbackId function, const void* parameters);

    /// That of a function goes before that of the kernel which it was loaded from.
    [[nodiscard]] std::optional<int> of(CUfunction function, CUfunction kernel) const;

private:
    std::map<const void*, CUfunc_cache> by_handle_;
};

/// Adds those settings where the call itself is silent. The stream's context must be the current one.
void add_launch_state(Capture& capture, const LoadedKernel& kernel, CUstream stream, CUdevice device);

}  // namespace spillway::recorder
