#include "engine/recorder/launch_state.hpp"

#include "engine/compile/cubin.hpp"

namespace spillway::recorder {
namespace {

int function_attribute(CUfunction_attribute attribute, CUfunction function) {
    int value = -1;
    api().cuFuncGetAttribute(&value, attribute, function);
    return value;
}

std::uint64_t context_limit(CUlimit limit) {
    std::size_t value = 0;
    api().cuCtxGetLimit(&value, limit);
    return value;
}

void add_function_state(LaunchConfig& config, const LoadedKernel& kernel) {
    const auto attribute = [&](CUfunction_attribute which) { return function_attribute(which, kernel.function); };
    if (const int carveout = attribute(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
        !config.carveout && carveout >= 0)
        config.carveout = carveout;
    if (const int policy = attribute(CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE);
        !config.cluster_scheduling && policy > 0)
        config.cluster_scheduling = policy;
    const auto size = [&](CUfunction_attribute which) {
        return static_cast<std::uint32_t>(std::max(attribute(which), 0));
    };
    const Dim3 cluster{size(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH), size(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                       size(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)};
    if (!config.cluster && cluster.volume() > 0 && !has_cluster_size(**kernel.cubin, kernel.symbol))
        config.cluster = cluster;
}

void add_context_state(Capture& capture) {
    capture.stack_bytes = context_limit(CU_LIMIT_STACK_SIZE);
    capture.heap_bytes = context_limit(CU_LIMIT_MALLOC_HEAP_SIZE);
    capture.persisting_l2_bytes = context_limit(CU_LIMIT_PERSISTING_L2_CACHE_SIZE);
    CUfunc_cache cache = CU_FUNC_CACHE_PREFER_NONE;
    api().cuCtxGetCacheConfig(&cache);
    if (!capture.config.cache_config && cache != CU_FUNC_CACHE_PREFER_NONE) capture.config.cache_config = cache;
}

}  // namespace

void CacheConfigs::note(CUpti_CallbackId function, const void* parameters) {
    if (function == CUPTI_DRIVER_TRACE_CBID_cuFuncSetCacheConfig) {
        const auto& call = *static_cast<const cuFuncSetCacheConfig_params*>(parameters);
        by_handle_[call.hfunc] = call.config;
    } else if (function == CUPTI_DRIVER_TRACE_CBID_cuKernelSetCacheConfig) {
        const auto& call = *static_cast<const cuKernelSetCacheConfig_params*>(parameters);
        by_handle_[call.kernel] = call.config;
    }
}

std::optional<int> CacheConfigs::of(CUfunction function, CUfunction kernel) const {
    for (const void* handle : {function, kernel})
        if (const auto found = by_handle_.find(handle); found != by_handle_.end())
            return found->second == CU_FUNC_CACHE_PREFER_NONE ? std::nullopt : std::optional<int>(found->second);
    return std::nullopt;
}

void add_launch_state(Capture& capture, const LoadedKernel& kernel, CUstream stream, CUdevice device) {
    capture.registers = function_attribute(CU_FUNC_ATTRIBUTE_NUM_REGS, kernel.function);
    add_function_state(capture.config, kernel);
    add_context_state(capture);

    auto& window = capture.config.access_window;
    if (CUstreamAttrValue value{};
        !window && api().cuStreamGetAttribute(stream, CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW, &value) == CUDA_SUCCESS)
        window = window_of(value.accessPolicyWindow);
    if (window && window->bytes == 0) window.reset();

    if (CUdevResource resource{};
        api().cuCtxGetDevResource(kernel.context, &resource, CU_DEV_RESOURCE_TYPE_SM) == CUDA_SUCCESS &&
        std::cmp_less(resource.sm.smCount, device_attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device)))
        capture.multiprocessors = resource.sm.smCount;
}

}  // namespace spillway::recorder
