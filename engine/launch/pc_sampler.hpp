#pragma once

#include <filesystem>
#include <functional>

#include "engine/base/result.hpp"
#include "engine/launch/spec.hpp"

namespace spillway {

struct SamplerSettings {
    std::filesystem::path cupti;
    int multiprocessors = 1;  // that the kernel runs on
    double time_ms = 0;       // of one launch
    std::string_view image;   // of the module
};

/// Each of these must wait for the GPU.
struct SampledWork {
    std::function<Result<>()> prepare;  // before each launch, and not sampled
    std::function<Result<>()> launch;
};

/// Samples launches in the current context with CUPTI, until it has enough samples. The error is `ErrorKind::missing`
/// if this machine cannot sample. A process may call it once: CUPTI misses modules that are loaded later, or takes
/// their code for that which was at the same addresses before.
[[nodiscard]] Result<std::vector<PcSamples>> sample_program_counters(const SamplerSettings& settings,
                                                                     const SampledWork& work);

}  // namespace spillway
