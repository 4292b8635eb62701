#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace spillway {

/// A common GPU.
struct GpuModel {
    std::string_view name;
    int capability = 0;
    int multiprocessors = 0;
};

/// Those of one compute capability, the best known first.
[[nodiscard]] std::vector<GpuModel> gpu_models(int capability);

/// Case, blanks, hyphens and words such as "NVIDIA" do not count: "rtx4090" is the "GeForce RTX 4090".
[[nodiscard]] std::optional<GpuModel> find_gpu_model(std::string_view name);

}  // namespace spillway
