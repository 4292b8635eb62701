#pragma once

#include <memory>
#include <vector>

#include <cuda.h>

#include "engine/base/result.hpp"
#include "engine/device/gpu.hpp"

/// The CUDA driver, loaded on first use. Only the worker includes this.
namespace spillway {

// clang-format off
#define SPILLWAY_DRIVER_FUNCTIONS(X)                                                                              \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString) X(cuDeviceGetCount) X(cuDeviceGet)      \
    X(cuDeviceGetName) X(cuDeviceGetAttribute) X(cuDeviceTotalMem) X(cuDevicePrimaryCtxRetain) X(cuCtxSetCurrent) \
    X(cuMemGetInfo) X(cuMemAlloc) X(cuMemFree) X(cuMemHostAlloc) X(cuMemFreeHost) X(cuMemcpyHtoD) X(cuMemcpyDtoH) \
    X(cuMemcpyDtoD) X(cuMemsetD8) X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction)                    \
    X(cuModuleGetGlobal) X(cuLinkCreate) X(cuLinkAddData) X(cuLinkComplete) X(cuLinkDestroy)                      \
    X(cuFuncGetAttribute) X(cuFuncSetAttribute) X(cuOccupancyMaxActiveBlocksPerMultiprocessor)                    \
    X(cuLaunchKernelEx) X(cuStreamQuery) X(cuEventCreate) X(cuEventRecord) X(cuEventDestroy) X(cuEventQuery)      \
    X(cuCtxGetLimit) X(cuCtxSetLimit) X(cuDeviceGetPCIBusId) X(cuMemAddressReserve) X(cuMemAddressFree)           \
    X(cuMemCreate) X(cuMemRelease) X(cuMemMap) X(cuMemUnmap) X(cuMemSetAccess) X(cuMemcpy3D) X(cuArray3DCreate)   \
    X(cuArrayDestroy) X(cuTexObjectCreate) X(cuTexObjectDestroy) X(cuSurfObjectCreate) X(cuSurfObjectDestroy)     \
    X(cuTensorMapEncodeTiled) X(cuCtxGetCurrent) X(cuFuncSetCacheConfig)
#define SPILLWAY_GREEN_CONTEXT_FUNCTIONS(X)                                                                       \
    X(cuDeviceGetDevResource) X(cuDevSmResourceSplitByCount) X(cuDevResourceGenerateDesc) X(cuGreenCtxCreate)     \
    X(cuGreenCtxDestroy) X(cuCtxFromGreenCtx)
// clang-format on

struct Driver {
#define SPILLWAY_MEMBER(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
    SPILLWAY_DRIVER_FUNCTIONS(SPILLWAY_MEMBER)
    SPILLWAY_GREEN_CONTEXT_FUNCTIONS(SPILLWAY_MEMBER)  // null before driver 550
#undef SPILLWAY_MEMBER
    /// Bound by its first name: CUDA 12.8 gave it a second that older drivers lack.
    CUresult (*elapsed_ms)(float*, CUevent, CUevent) = nullptr;
    /// Their header is a package of its own.
    CUresult (*start_profiler)() = nullptr;
    CUresult (*stop_profiler)() = nullptr;
};

/// Loads the driver if it is not loaded yet. Nothing else here may be called before this has succeeded.
[[nodiscard]] Result<std::vector<Gpu>> list_gpus();

[[nodiscard]] const Driver& driver();

/// In this folder the kind of an error gives the status: `bad_input` is an impossible launch, `failed` a fault.
[[nodiscard]] Result<> check(CUresult status, std::string_view doing, ErrorKind kind = ErrorKind::failed);

class DeviceMemory {
public:
    DeviceMemory() = default;
    [[nodiscard]] static Result<DeviceMemory> allocate(std::size_t bytes, std::string_view purpose);
    [[nodiscard]] CUdeviceptr address() const { return reinterpret_cast<CUdeviceptr>(memory_.get()); }
    explicit operator bool() const { return memory_ != nullptr; }

private:
    struct Free {
        void operator()(void* memory) const { driver().cuMemFree(reinterpret_cast<CUdeviceptr>(memory)); }
    };
    std::unique_ptr<void, Free> memory_;
};

/// What is loaded for a cubin: itself, unless it is relocatable.
[[nodiscard]] Result<std::string> linked_image(const std::string& cubin);

class Module {
public:
    [[nodiscard]] static Result<Module> load(const std::string& cubin);
    [[nodiscard]] Result<CUfunction> function(const std::string& symbol) const;
    /// Its address and size; none if the module has no such variable.
    [[nodiscard]] std::optional<std::pair<CUdeviceptr, std::size_t>> variable(const std::string& symbol) const;
    /// None if the module has no such variable of that size.
    [[nodiscard]] std::optional<CUdeviceptr> variable(const std::string& symbol, std::size_t bytes) const;

private:
    struct Unload {
        void operator()(CUmodule module) const { driver().cuModuleUnload(module); }
    };
    std::unique_ptr<CUmod_st, Unload> module_;
};

/// Everything runs in order in the default stream.
[[nodiscard]] Result<> enqueue(CUfunction function, const LaunchConfig& config, std::vector<void*> arguments);

/// Waits for the stream. After a time-out the kernel still runs, and only ending the process stops it.
[[nodiscard]] Result<> wait_for_gpu(double timeout_seconds);

}  // namespace spillway
