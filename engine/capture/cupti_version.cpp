#include "engine/capture/cupti_version.hpp"

#include "engine/base/text.hpp"

namespace spillway {

Result<> check_cupti_version(std::uint32_t version, CuptiUse use) {
    constexpr std::uint32_t cuda_12_0 = 19;  // has CUpti_ActivityKernel9, to whose end later versions only add
    constexpr std::uint32_t cuda_12_4 = 22;  // has a CUpti_PCSamplingPCData of 64 bytes, and not 56
    constexpr std::uint32_t cuda_14_0 = 140'000;
    const bool samples = use == CuptiUse::pc_sampling;
    if (version >= (samples ? cuda_12_4 : cuda_12_0) && version < cuda_14_0) return {};
    return fail(ErrorKind::missing,
                fmt("This CUPTI has API version {}, and Spillway needs the CUPTI of CUDA {} to 13 for {}. Name such a "
                    "toolkit with --toolkit.",
                    version, samples ? "12.4" : "12.0", samples ? "time by line" : "recording kernels"));
}

}  // namespace spillway
