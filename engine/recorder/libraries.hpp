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
    X(cuModuleGetGlobal) X(cuPointerGetAttribute) X(cuMemcpyDtoH) X(cuMemcpy3D) X(cuArray3DGetDescriptor)         \
    X(cuGetErrorString) X(cuStreamGetCtx) X(cuStreamGetGreenCtx) X(cuCtxFromGreenCtx) X(cuCtxGetDevResource)      \
    X(cuCtxPushCurrent) X(cuCtxPopCurrent) X(cuCtxGetCacheConfig) X(cuStreamGetAttribute) X(cuStreamSynchronize)  \
    X(cuModuleLoadData) X(cuModuleUnload)
#define SPILLWAY_RECORDER_CUPTI(X)                                                                                \
    X(cuptiSubscribe) X(cuptiEnableDomain) X(cuptiGetResultString) X(cuptiActivityEnable)                         \
    X(cuptiActivityRegisterCallbacks) X(cuptiActivityGetNextRecord) X(cuptiActivityFlushAll)                      \
    X(cuptiGetSassToSourceCorrelation) X(cuptiGetVersion)
// clang-format on

struct Libraries {
#define SPILLWAY_MEMBER(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
    SPILLWAY_RECORDER_DRIVER(SPILLWAY_MEMBER)
    SPILLWAY_RECORDER_CUPTI(SPILLWAY_MEMBER)
#undef SPILLWAY_MEMBER
    decltype(&::cuKernelGetLibrary) cuKernelGetLibrary = nullptr;  // null before driver 555
};

/// A process can have only one CUPTI, so one that the program has loaded comes before `cupti`.
[[nodiscard]] Result<> load_libraries(const std::string& cupti);
[[nodiscard]] const Libraries& api();

[[nodiscard]] Result<> check(CUresult status, std::string_view doing);
[[nodiscard]] Result<> check(CUptiResult status);

[[nodiscard]] int device_attribute(CUdevice_attribute attribute, CUdevice device);
[[nodiscard]] int capability_of(CUdevice device);

}  // namespace spillway::recorder
