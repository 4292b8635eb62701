#pragma once

#include <mutex>

#include "engine/recorder/allocations.hpp"
#include "engine/recorder/cubins.hpp"
#include "engine/recorder/launch_state.hpp"

namespace spillway::recorder {

/// The program's modules, kernels and memory, as its calls of the driver have left them. Any thread may call it.
class ProgramState {
public:
    /// For a call that has succeeded.
    void note_call(CUpti_CallbackId function, std::string_view name, const void* parameters);
    void note_module(CUpti_CallbackId event, const CUpti_ModuleResourceData& module);
    void note_graph_memory(MemoryRange range);
    /// Before each call of the program's.
    static void begin_call();

    /// This loads the kernel if it is not loaded yet.
    [[nodiscard]] Result<KernelLaunch> launch_of(const LaunchCall& call, CUcontext context);
    [[nodiscard]] SeenLaunch describe(const KernelLaunch& launch);
    /// After these nodes of a graph have allocated or freed theirs.
    [[nodiscard]] ProgramMemory memory(const std::vector<MemoryRange>& graph_memory);

private:
    [[nodiscard]] Result<std::shared_ptr<const LoadedKernel>> kernel_of(const LaunchCall& launch, CUcontext context);
    [[nodiscard]] Result<Cubins::Bytes> cubin_of(const LaunchCall& launch, const LoadedKernel& kernel);

    std::mutex mutex_;
    Allocations allocations_;
    Cubins cubins_;
    CacheConfigs cache_configs_;
    std::map<std::pair<CUfunction, CUcontext>, std::shared_ptr<const LoadedKernel>> kernels_;
};

}  // namespace spillway::recorder
