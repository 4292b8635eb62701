#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/sweep/adaptive_sampler.hpp"
#include "engine/worker/launcher.hpp"

namespace spillway {

struct SamplingObserver {
    /// A candidate's times so far, or how its launch failed, which takes it out of the comparison.
    std::function<void(std::size_t, const Result<Times>&)> on_times;
    std::function<void(const std::vector<std::string>&)> on_remarks;
};

/// Runs the sampler's rounds on a launcher that is prepared for them. Fails only if it is stopped.
[[nodiscard]] Result<> run_rounds(Launcher& launcher, AdaptiveSampler sampler,
                                  const std::function<Launch(std::size_t)>& launch_of, Timing timing,
                                  const SamplingObserver& observer, const std::stop_token& stop);

}  // namespace spillway
