#include "engine/recorder/program_state.hpp"

#include "engine/base/text.hpp"

namespace spillway::recorder {
namespace {

/// Those that were loaded during the thread's present call of the driver.
thread_local std::vector<std::uint32_t> cubins_of_this_call;

}  // namespace

void ProgramState::begin_call() {
    cubins_of_this_call.clear();
}

void ProgramState::note_call(CUpti_CallbackId function, std::string_view name, const void* parameters) {
    const std::scoped_lock lock(mutex_);
    allocations_.note(function, parameters);
    cubins_.note(function, name, parameters, cubins_of_this_call);
    cache_configs_.note(function, parameters);
}

void ProgramState::note_module(CUpti_CallbackId event, const CUpti_ModuleResourceData& module) {
    const std::scoped_lock lock(mutex_);
    if (event == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
        cubins_.add(module);
        cubins_of_this_call.push_back(module.moduleId);
    } else {
        cubins_.erase(module.moduleId);
        kernels_.clear();  // their handles may be used again
    }
}

void ProgramState::note_graph_memory(MemoryRange range) {
    const std::scoped_lock lock(mutex_);
    allocations_.note_graph_memory(range);
}

/// Where several cubins define the kernel, its library is loaded once more to see which of them the driver takes.
Result<Cubins::Bytes> ProgramState::cubin_of(const LaunchCall& launch, const LoadedKernel& kernel) {
    const auto candidates = [&](CUfunction function, CUmodule module) {
        const std::scoped_lock lock(mutex_);
        if (cubins_of_this_call.size() == 1) cubins_.assign(cubins_of_this_call.front(), module);
        cubins_of_this_call.clear();
        return cubins_.candidates(function, module, kernel.symbol);
    };
    std::vector<Cubins::Bytes> found = candidates(kernel.function, kernel.module);
    if (found.empty()) return fail(ErrorKind::failed, "CUPTI did not report its cubin.");
    if (found.size() == 1) return found.front();

    CUlibrary library = nullptr;
    if (api().cuKernelGetLibrary != nullptr && launch.kernel != kernel.function)
        api().cuKernelGetLibrary(&library, reinterpret_cast<CUkernel>(launch.kernel));
    std::unique_lock lock(mutex_);
    const void* image = cubins_.image_of({library, launch.kernel, kernel.function, kernel.module});
    lock.unlock();
    if (CUmodule copy = nullptr; image != nullptr && api().cuModuleLoadData(&copy, image) == CUDA_SUCCESS) {
        found = candidates(kernel.function, copy);
        api().cuModuleUnload(copy);
    }
    if (found.size() == 1) return found.front();
    return fail(ErrorKind::failed,
                fmt("{} of the program's cubins define a kernel of that name, and the driver does not say which one "
                    "ran. Give the kernels different names.",
                    found.size()));
}

Result<std::shared_ptr<const LoadedKernel>> ProgramState::kernel_of(const LaunchCall& launch, CUcontext context) {
    const std::pair key(launch.kernel, context);
    if (const std::scoped_lock lock(mutex_); kernels_.contains(key)) return kernels_.at(key);
    const CurrentContext current(context);
    SPILLWAY_LET(function, function_of(launch));
    const char* symbol = nullptr;
    CUdevice device = 0;
    SPILLWAY_TRY(check(api().cuFuncGetName(&symbol, function), "Finding its name"));
    SPILLWAY_TRY(check(api().cuCtxGetDevice(&device), "Finding its GPU"));
    LoadedKernel kernel{.symbol = symbol,
                        .function = function,
                        .parameters = parameter_places(function),
                        .context = context,
                        .multiprocessors = device_attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device)};
    SPILLWAY_TRY(check(api().cuFuncGetModule(&kernel.module, function), "Finding its module"));
    kernel.cubin = cubin_of(launch, kernel);
    const std::scoped_lock lock(mutex_);
    return kernels_[key] = std::make_shared<const LoadedKernel>(std::move(kernel));
}

Result<KernelLaunch> ProgramState::launch_of(const LaunchCall& call, CUcontext context) {
    SPILLWAY_LET(kernel, kernel_of(call, context));
    SPILLWAY_LET(parameters, parameters_of(call, kernel->parameters));
    KernelLaunch launch{kernel, call.config, std::move(parameters)};
    const std::scoped_lock lock(mutex_);
    launch.config.cache_config = cache_configs_.of(kernel->function, call.kernel);
    return launch;
}

SeenLaunch ProgramState::describe(const KernelLaunch& launch) {
    const std::scoped_lock lock(mutex_);
    return {launch.config, launch.parameters, allocations_.pointers_in(launch.parameters),
            launch.kernel->cubin ? (*launch.kernel->cubin)->size() : 0};
}

ProgramMemory ProgramState::memory(const std::vector<MemoryRange>& graph_memory) {
    const std::scoped_lock lock(mutex_);
    Allocations allocations = allocations_;
    for (const MemoryRange& range : graph_memory) allocations.note_graph_memory(range);
    return allocations.memory();
}

}  // namespace spillway::recorder
