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
