#pragma once

#include <cuda.h>
#include <cupti.h>
#include <cupti_pcsampling.h>

#include "engine/base/result.hpp"

/// The driver and CUPTI, as the recorder finds them in the user's process.
namespace spillway::recorder {

// clang-format off
#define SPILLWAY_RECORDER_DRIVER(X)                                                                               \
    X(cuCtxSynchronize) X(cuCtxGetDevice) X(cuCtxGetLimit) X(cuDeviceGetName) X(cuDeviceGetAttribute)             \
    X(cuStreamIsCapturing) X(cuKernelGetFunction) X(cuFuncGetModule) X(cuFuncGetAttribute) X(cuFuncGetParamInfo)  \
    X(cuModuleGetGlobal) X(cuPointerGetAttribute) X(cuMemcpyDtoHAsync) X(cuMemcpy3DAsync)                         \
    X(cuGetErrorString) X(cuStreamGetCtx) X(cuStreamGetGreenCtx) X(cuCtxFromGreenCtx) X(cuCtxGetDevResource)      \
    X(cuCtxPushCurrent) X(cuCtxPopCurrent) X(cuCtxGetCacheConfig) X(cuStreamGetAttribute) X(cuStreamSynchronize)  \
    X(cuModuleLoadData) X(cuModuleUnload) X(cuArray3DGetDescriptor) X(cuStreamCreate) X(cuStreamDestroy)          \
    X(cuStreamQuery) X(cuCtxGetCurrent) X(cuFuncGetName) X(cuGraphGetNodes) X(cuGraphNodeGetType)                 \
    X(cuGraphKernelNodeGetParams) X(cuGraphKernelNodeGetAttribute) X(cuGraphChildGraphNodeGetGraph)               \
    X(cuGraphMemAllocNodeGetParams) X(cuGraphMemFreeNodeGetParams) X(cuGraphAddKernelNode) X(cuGraphDestroyNode) \
    X(cuModuleGetFunction) X(cuMemHostAlloc) X(cuThreadExchangeStreamCaptureMode)
#define SPILLWAY_RECORDER_CUPTI(X)                                                                                \
    X(cuptiSubscribe) X(cuptiEnableDomain) X(cuptiGetResultString) X(cuptiActivityEnable)                         \
    X(cuptiActivityRegisterCallbacks) X(cuptiActivityGetNextRecord) X(cuptiActivityFlushAll)                      \
    X(cuptiGetSassToSourceCorrelation) X(cuptiGetVersion) X(cuptiGetTimestamp)
// clang-format on

struct Libraries {
#define SPILLWAY_MEMBER(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
    SPILLWAY_RECORDER_DRIVER(SPILLWAY_MEMBER)
    SPILLWAY_RECORDER_CUPTI(SPILLWAY_MEMBER)
#undef SPILLWAY_MEMBER
    decltype(&::cuKernelGetLibrary) cuKernelGetLibrary = nullptr;  // null before driver 555
    /// The versions that take edge data, which CUDA 12 and 13 name differently.
    CUresult (*graph_edges)(CUgraph, CUgraphNode*, CUgraphNode*, CUgraphEdgeData*, std::size_t*) = nullptr;
    CUresult (*add_graph_edges)(CUgraph, const CUgraphNode*, const CUgraphNode*, const CUgraphEdgeData*,
                                std::size_t) = nullptr;
};

/// A process can have only one CUPTI, so one that the program has loaded comes before `cupti`.
[[nodiscard]] Result<> load_libraries(const std::string& cupti);
[[nodiscard]] const Libraries& api();

[[nodiscard]] Result<> check(CUresult status, std::string_view doing);
[[nodiscard]] Result<> check(CUptiResult status);

/// Whether this thread is in the recorder, so that the calls of the driver that it makes are not the program's.
inline thread_local bool is_in_recorder = false;

/// By the clock of CUPTI's kernel records.
[[nodiscard]] std::uint64_t timestamp_ns();

[[nodiscard]] int device_attribute(CUdevice_attribute attribute, CUdevice device);
[[nodiscard]] int capability_of(CUdevice device);

}  // namespace spillway::recorder
