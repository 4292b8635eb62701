#pragma once

#include <map>

#include "engine/check/baseline.hpp"

namespace spillway {

struct SavedKernel {
    const Baseline* file = nullptr;
    const Footprint* kernel = nullptr;
};

/// Which of a project's files and kernels are which of a baseline's.
struct BaselinePairing {
    std::map<const Sizing*, const Baseline*> files;
    std::map<const SizedKernel*, SavedKernel> kernels;
    std::map<const Baseline*, std::vector<const Footprint*>> gone_kernels;  // of the files below and in `files`
    std::vector<const Baseline*> deleted_files;
    std::vector<const Baseline*>
        unbuilt_files;  // that exist, and that the project no longer builds for that architecture
};

/// Entries for files or architectures that the user did not ask about are left out.
[[nodiscard]] BaselinePairing pair_with_baseline(const Project& project, const Baselines& baselines);

}  // namespace spillway
