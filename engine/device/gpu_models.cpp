#include "engine/device/gpu_models.hpp"

#include <regex>

#include "engine/base/text.hpp"

namespace spillway {

namespace {

// Where a GPU comes in several forms, the multiprocessors are those of the SXM module or the desktop card.
constexpr auto known_models = std::to_array<GpuModel>({{"V100", 70, 80},
                                                       {"T4", 75, 40},
                                                       {"RTX 2080 Ti", 75, 68},
                                                       {"RTX 2080", 75, 46},
                                                       {"A100", 80, 108},
                                                       {"A30", 80, 56},
                                                       {"RTX 3090", 86, 82},
                                                       {"A10", 86, 72},
                                                       {"A40", 86, 84},
                                                       {"RTX A6000", 86, 84},
                                                       {"RTX 3080", 86, 68},
                                                       {"RTX 3070", 86, 46},
                                                       {"RTX 3060", 86, 28},
                                                       {"A10G", 86, 80},
                                                       {"AGX Orin", 87, 16},
                                                       {"RTX 4090", 89, 128},
                                                       {"L4", 89, 58},
                                                       {"L40S", 89, 142},
                                                       {"L40", 89, 142},
                                                       {"RTX 4080", 89, 76},
                                                       {"RTX 4070", 89, 46},
                                                       {"RTX 4060", 89, 24},
                                                       {"RTX 6000 Ada", 89, 142},
                                                       {"H100", 90, 132},
                                                       {"H200", 90, 132},
                                                       {"GH200", 90, 132},
                                                       {"H20", 90, 78},
                                                       {"B200", 100, 148},
                                                       {"GB200", 100, 152},
                                                       {"RTX 5090", 120, 170},
                                                       {"RTX 5080", 120, 84},
                                                       {"RTX 5070", 120, 48},
                                                       {"RTX PRO 6000", 120, 188},
                                                       {"GB10", 121, 48}});

std::string model_key(std::string_view name) {
    // nvidia-smi adds the form and the memory, as in "H100 80GB HBM3" and "A100-SXM4-40GB".
    static const std::regex ending("[ -](sxm|pcie|nvl|[0-9]+gb|generation|blackwell).*");
    std::string key = std::regex_replace(lower_case(name), ending, "");
    for (const char* noise : {"nvidia", "geforce", "tesla", "jetson", "rtx", " ", "-"})
        key = replace_all(key, noise, "");
    return key;
}

}  // namespace

std::vector<GpuModel> gpu_models(int capability) {
    std::vector<GpuModel> found;
    std::ranges::copy_if(known_models, std::back_inserter(found),
                         [&](const GpuModel& model) { return model.capability == capability; });
    return found;
}

std::optional<GpuModel> find_gpu_model(std::string_view name) {
    const auto* found =
        std::ranges::find(known_models, model_key(name), [](const GpuModel& model) { return model_key(model.name); });
    return found != known_models.end() ? std::optional(*found) : std::nullopt;
}

}  // namespace spillway
