#include "engine/recorder/launch_call.hpp"

#include <bit>
#include <span>

namespace spillway::recorder {
namespace {

LaunchCall plain_launch(const void* parameters) {
    const auto& call = *static_cast<const cuLaunchKernel_params*>(parameters);
    return {call.f, config_in(call), call.hStream, call.kernelParams, call.extra};
}

LaunchCall cooperative_launch(const void* parameters) {
    const auto& call = *static_cast<const cuLaunchCooperativeKernel_params*>(parameters);
    LaunchCall launch{call.f, config_in(call), call.hStream, call.kernelParams};
    launch.config.cooperative = true;
    return launch;
}

LaunchCall extensible_launch(const void* parameters) {
    const auto& call = *static_cast<const cuLaunchKernelEx_params*>(parameters);
    if (call.config == nullptr) return {};
    LaunchCall launch{call.f, config_in(*call.config), call.config->hStream, call.kernelParams, call.extra};
    for (const CUlaunchAttribute& attribute : std::span(call.config->attrs, call.config->numAttrs))
        add_attribute(launch.config, attribute.id, attribute.value);
    return launch;
}

LaunchCall with_per_thread_stream(LaunchCall launch) {
    if (launch.stream == nullptr) launch.stream = CU_STREAM_PER_THREAD;  // NOLINT(performance-no-int-to-ptr)
    return launch;
}

}  // namespace

AccessWindow window_of(const CUaccessPolicyWindow& window) {
    return {reinterpret_cast<std::uint64_t>(window.base_ptr), window.num_bytes,
            std::bit_cast<std::uint32_t>(window.hitRatio), window.hitProp, window.missProp};
}

void add_attribute(LaunchConfig& config, CUlaunchAttributeID id, const CUlaunchAttributeValue& value) {
    if (id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) config.cooperative = value.cooperative != 0;
    if (id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION && value.clusterDim.x > 0)
        config.cluster = Dim3{value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
    if (id == CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION && value.preferredClusterDim.x > 0)
        config.preferred_cluster =
            Dim3{value.preferredClusterDim.x, value.preferredClusterDim.y, value.preferredClusterDim.z};
    if (id == CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE)
        config.cluster_scheduling = value.clusterSchedulingPolicyPreference;
    if (id == CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT && value.sharedMemCarveout <= 100)
        config.carveout = value.sharedMemCarveout;
    if (id == CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW) config.access_window = window_of(value.accessPolicyWindow);
}

CUcontext context_of(CUstream stream) {
    CUgreenCtx green = nullptr;
    CUcontext context = nullptr;
    if (api().cuStreamGetGreenCtx(stream, &green) == CUDA_SUCCESS && green != nullptr)
        api().cuCtxFromGreenCtx(&context, green);
    else
        api().cuStreamGetCtx(stream, &context);
    return context;
}

std::optional<LaunchCall> launch_call(CUpti_CallbackId function, const void* parameters) {
    switch (function) {
        case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel: return plain_launch(parameters);
        case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx: return extensible_launch(parameters);
        case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel: return cooperative_launch(parameters);
        case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz: return with_per_thread_stream(plain_launch(parameters));
        case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz:
            return with_per_thread_stream(extensible_launch(parameters));
        case CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz:
            return with_per_thread_stream(cooperative_launch(parameters));
        default: return std::nullopt;
    }
}

Result<CUfunction> function_of(const LaunchCall& call) {
    CUmodule module = nullptr;
    CUfunction function = call.kernel;
    if (api().cuFuncGetModule(&module, function) != CUDA_SUCCESS)
        SPILLWAY_TRY(
            check(api().cuKernelGetFunction(&function, reinterpret_cast<CUkernel>(call.kernel)), "Loading it"));
    return function;
}

std::vector<ParameterPlace> parameter_places(CUfunction function) {
    std::vector<ParameterPlace> places;
    for (ParameterPlace place;
         api().cuFuncGetParamInfo(function, places.size(), &place.offset, &place.bytes) == CUDA_SUCCESS;)
        places.push_back(place);
    return places;
}

Result<std::vector<std::string>> parameters_of(const LaunchCall& call, const std::vector<ParameterPlace>& places) {
    const char* packed = nullptr;
    for (void** entry = call.extra; entry != nullptr && *entry != nullptr; entry += 2)
        if (reinterpret_cast<std::uintptr_t>(entry[0]) == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)
            packed = static_cast<const char*>(entry[1]);
    std::vector<std::string> parameters;
    for (const auto& [offset, bytes] : places) {
        if (call.parameters == nullptr && packed == nullptr)
            return bad_input("It was launched without its parameters.");
        parameters.emplace_back(
            call.parameters != nullptr ? static_cast<const char*>(call.parameters[parameters.size()]) : packed + offset,
            bytes);
    }
    return parameters;
}

}  // namespace spillway::recorder
