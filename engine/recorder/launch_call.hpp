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

/// The kernel in the current context. This loads it if it is not loaded yet.
[[nodiscard]] Result<CUfunction> function_of(const LaunchCall& call);

/// The bytes of each parameter.
[[nodiscard]] Result<std::vector<std::string>> parameters_of(const LaunchCall& call, CUfunction function);

}  // namespace spillway::recorder
