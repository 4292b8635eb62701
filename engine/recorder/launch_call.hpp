#pragma once

#include <optional>
#include <vector>

#include "engine/device/launch_config.hpp"
#include "engine/recorder/libraries.hpp"

namespace spillway::recorder {

/// A call of any of the driver's launch functions.
struct LaunchCall {
    CUfunction kernel = nullptr;  // or a CUkernel, as the runtime passes
    LaunchConfig config;
    CUstream stream = nullptr;
    void** parameters = nullptr;
    void** extra = nullptr;
};

/// None if `function` launches no kernel.
[[nodiscard]] std::optional<LaunchCall> launch_call(CUpti_CallbackId function, const void* parameters);

/// Of a call's parameters, or of a kernel node's.
[[nodiscard]] LaunchConfig config_in(const auto& call) {
    return {.grid = {call.gridDimX, call.gridDimY, call.gridDimZ},
            .block = {call.blockDimX, call.blockDimY, call.blockDimZ},
            .shared_bytes = static_cast<int>(call.sharedMemBytes)};
}

void add_attribute(LaunchConfig& config, CUlaunchAttributeID id, const CUlaunchAttributeValue& value);

[[nodiscard]] AccessWindow window_of(const CUaccessPolicyWindow& window);

/// The context in which the stream's kernels run, which need not be the current one. Null for a stream that is not
/// valid.
[[nodiscard]] CUcontext context_of(CUstream stream);

/// Makes a context current for as long as it lives.
class CurrentContext {
public:
    explicit CurrentContext(CUcontext context)
        : is_pushed_(context != nullptr && api().cuCtxPushCurrent(context) == CUDA_SUCCESS) {}
    CurrentContext(const CurrentContext&) = delete;
    CurrentContext& operator=(const CurrentContext&) = delete;
    ~CurrentContext() {
        if (is_pushed_) api().cuCtxPopCurrent(nullptr);
    }

private:
    bool is_pushed_;
};

/// The kernel in the current context. This loads it if it is not loaded yet.
[[nodiscard]] Result<CUfunction> function_of(const LaunchCall& call);

struct ParameterPlace {
    std::size_t offset = 0;
    std::size_t bytes = 0;
};

[[nodiscard]] std::vector<ParameterPlace> parameter_places(CUfunction function);

/// The bytes of each parameter.
[[nodiscard]] Result<std::vector<std::string>> parameters_of(const LaunchCall& call,
                                                             const std::vector<ParameterPlace>& places);

}  // namespace spillway::recorder
