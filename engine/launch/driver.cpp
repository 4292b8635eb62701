#include "engine/launch/driver.hpp"

#include <array>
#include <bit>
#include <thread>

#include "engine/base/text.hpp"
#include "engine/compile/cubin.hpp"
#include "engine/system/library.hpp"
#include "engine/system/process.hpp"

namespace spillway {
namespace {

Driver loaded;

Result<> load_driver() {
    unsetenv("CUDA_LAUNCH_BLOCKING");               // it would put the host's launch gap between the events
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);  // one stream is all we use, and each queue slows the start
    const auto library = Library::open("libcuda.so.1");
    if (!library)
        return fail(ErrorKind::missing,
                    "No NVIDIA driver was found (libcuda.so.1). Launches need an NVIDIA GPU and its driver.");
    const auto bind_all = [&]() -> Result<> {
#define SPILLWAY_BIND(name) SPILLWAY_TRY(library->bind(loaded.name, SPILLWAY_SYMBOL(name)));
        SPILLWAY_DRIVER_FUNCTIONS(SPILLWAY_BIND)
#undef SPILLWAY_BIND
#define SPILLWAY_BIND(name) std::ignore = library->bind(loaded.name, SPILLWAY_SYMBOL(name));
        SPILLWAY_GREEN_CONTEXT_FUNCTIONS(SPILLWAY_BIND)
#undef SPILLWAY_BIND
        SPILLWAY_TRY(library->bind(loaded.start_profiler, "cuProfilerStart"));
        SPILLWAY_TRY(library->bind(loaded.stop_profiler, "cuProfilerStop"));
        return library->bind(loaded.elapsed_ms, "cuEventElapsedTime");
    };
    if (const auto bound = bind_all(); !bound)
        return fail(ErrorKind::missing,
                    fmt("The NVIDIA driver is too old ({}). Install version 525 or later.", bound.error().message));
    if (const auto started = check(loaded.cuInit(0), "Starting the NVIDIA driver"); !started)
        return fail(ErrorKind::missing, started.error().message +
                                            " See whether nvidia-smi lists a GPU, and whether "
                                            "CUDA_VISIBLE_DEVICES hides it.");
    return {};
}

Result<Gpu> describe_gpu(int index) {
    CUdevice device = 0;
    SPILLWAY_TRY(check(loaded.cuDeviceGet(&device, index), "Opening the GPU"));
    const auto attribute = [&](CUdevice_attribute which) {
        int value = 0;
        loaded.cuDeviceGetAttribute(&value, which, device);
        return value;
    };
    std::array<char, 256> name{};
    std::size_t memory = 0;
    SPILLWAY_TRY(check(loaded.cuDeviceGetName(name.data(), name.size(), device), "Querying the GPU's name"));
    SPILLWAY_TRY(check(loaded.cuDeviceTotalMem(&memory, device), "Querying the GPU's memory"));
    Gpu gpu{.index = index,
            .name = name.data(),
            .capability = (attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10) +
                          attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
            .multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
            .memory_bytes = memory,
            .l2_bytes = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
            .max_shared_bytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)};
    SPILLWAY_TRY(check(loaded.cuDriverGetVersion(&gpu.driver_cuda), "Querying the driver's version"));
    return gpu;
}

/// Linking resolves addresses; it does not compile the code again.
Result<std::string> link(std::string cubin) {
    CUlinkState state = nullptr;
    SPILLWAY_TRY(check(loaded.cuLinkCreate(0, nullptr, nullptr, &state), "Linking"));
    const std::unique_ptr<CUlinkState_st, decltype(loaded.cuLinkDestroy)> owner(state, loaded.cuLinkDestroy);
    void* image = nullptr;
    std::size_t size = 0;
    CUresult status =
        loaded.cuLinkAddData(state, CU_JIT_INPUT_CUBIN, cubin.data(), cubin.size(), "kernel", 0, nullptr, nullptr);
    if (status == CUDA_SUCCESS) status = loaded.cuLinkComplete(state, &image, &size);
    SPILLWAY_TRY(
        check(status, "Linking the relocatable code, which must define all that it calls,", ErrorKind::bad_input));
    return std::string(static_cast<const char*>(image), size);
}

std::vector<CUlaunchAttribute> attributes_of(const LaunchConfig& config) {
    std::vector<CUlaunchAttribute> attributes;
    const auto add = [&](CUlaunchAttributeID id) -> CUlaunchAttributeValue& {
        return attributes.emplace_back(id).value;
    };
    if (config.cooperative) add(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative = 1;
    if (const auto& size = config.cluster)
        add(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim = {size->x, size->y, size->z};
    if (const auto& size = config.preferred_cluster)
        add(CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION).preferredClusterDim = {size->x, size->y, size->z};
    if (config.cluster_scheduling)
        add(CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE).clusterSchedulingPolicyPreference =
            static_cast<CUclusterSchedulingPolicy>(*config.cluster_scheduling);
    if (const auto& window = config.access_window)
        add(CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW).accessPolicyWindow = {
            std::bit_cast<void*>(window->address), window->bytes, std::bit_cast<float>(window->hit_ratio_bits),
            static_cast<CUaccessProperty>(window->hit_property), static_cast<CUaccessProperty>(window->miss_property)};
    return attributes;
}

}  // namespace

const Driver& driver() {
    return loaded;
}

Result<std::vector<Gpu>> list_gpus() {
    static const Result<> ready = load_driver();
    SPILLWAY_TRY(ready);
    int count = 0;
    SPILLWAY_TRY(check(loaded.cuDeviceGetCount(&count), "Counting GPUs", ErrorKind::missing));
    if (count == 0) return fail(ErrorKind::missing, "The NVIDIA driver has no GPU. See whether nvidia-smi lists one.");
    std::vector<Gpu> gpus;
    for (int index = 0; index < count; ++index) {
        SPILLWAY_LET(gpu, describe_gpu(index));
        gpus.push_back(gpu);
    }
    return gpus;
}

Result<> check(CUresult status, std::string_view doing, ErrorKind kind) {
    if (status == CUDA_SUCCESS) return {};
    const char* name = nullptr;
    const char* text = nullptr;
    loaded.cuGetErrorName(status, &name);
    loaded.cuGetErrorString(status, &text);
    return fail(kind, fmt("{} failed: {} ({}).", doing, text == nullptr ? "unknown error" : text,
                          name == nullptr ? std::to_string(status) : name));
}

Result<DeviceMemory> DeviceMemory::allocate(std::size_t bytes, std::string_view purpose) {
    CUdeviceptr address = 0;
    const CUresult status = loaded.cuMemAlloc(&address, bytes);
    if (status == CUDA_ERROR_OUT_OF_MEMORY)
        return bad_input(
            fmt("The GPU has no room for {} ({}). Make the buffers smaller.", purpose, format_bytes(bytes)));
    SPILLWAY_TRY(check(status, "Allocating memory"));
    DeviceMemory memory;
    memory.memory_.reset(reinterpret_cast<void*>(address));  // NOLINT(performance-no-int-to-ptr): only a handle
    return memory;
}

Result<std::string> linked_image(const std::string& cubin) {
    return is_relocatable(cubin) ? link(cubin) : cubin;
}

Result<Module> Module::load(const std::string& cubin) {
    SPILLWAY_LET(image, linked_image(cubin));
    CUmodule handle = nullptr;
    SPILLWAY_TRY(check(loaded.cuModuleLoadData(&handle, image.data()), "Loading the kernel", ErrorKind::bad_input));
    Module module;
    module.module_.reset(handle);
    return module;
}

Result<CUfunction> Module::function(const std::string& symbol) const {
    CUfunction function = nullptr;
    SPILLWAY_TRY(check(loaded.cuModuleGetFunction(&function, module_.get(), symbol.c_str()), "Finding " + symbol,
                       ErrorKind::bad_input));
    return function;
}

std::optional<std::pair<CUdeviceptr, std::size_t>> Module::variable(const std::string& symbol) const {
    std::pair<CUdeviceptr, std::size_t> place;
    const CUresult status = loaded.cuModuleGetGlobal(&place.first, &place.second, module_.get(), symbol.c_str());
    return status == CUDA_SUCCESS ? std::optional(place) : std::nullopt;
}

std::optional<CUdeviceptr> Module::variable(const std::string& symbol, std::size_t bytes) const {
    const auto place = variable(symbol);
    return place && place->second == bytes ? std::optional(place->first) : std::nullopt;
}

Result<> enqueue(CUfunction function, const LaunchConfig& config, std::vector<void*> arguments) {
    std::vector<CUlaunchAttribute> attributes = attributes_of(config);
    const Dim3 unit = config.blocks_are_clusters ? config.cluster.value_or(Dim3{}) : Dim3{};
    const CUlaunchConfig settings{config.grid.x / unit.x,
                                  config.grid.y / unit.y,
                                  config.grid.z / unit.z,
                                  config.block.x,
                                  config.block.y,
                                  config.block.z,
                                  static_cast<unsigned>(config.shared_bytes),
                                  nullptr,
                                  attributes.data(),
                                  static_cast<unsigned>(attributes.size())};
    return check(loaded.cuLaunchKernelEx(&settings, function, arguments.data(), nullptr), "The launch",
                 ErrorKind::bad_input);
}

Result<> wait_for_gpu(double timeout_seconds) {
    const auto start = Clock::now();
    CUresult status = CUDA_SUCCESS;
    while ((status = loaded.cuStreamQuery(nullptr)) == CUDA_ERROR_NOT_READY) {
        const Seconds waited = Clock::now() - start;
        if (waited.count() > timeout_seconds)
            return fail(ErrorKind::timed_out,
                        fmt("The kernel was still running after {} s. If it needs longer, raise the time-out.",
                            format_number(timeout_seconds)));
        if (waited > std::chrono::milliseconds(1)) std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
    return check(status, "The kernel", status == CUDA_ERROR_LAUNCH_TIMEOUT ? ErrorKind::timed_out : ErrorKind::failed);
}

}  // namespace spillway
