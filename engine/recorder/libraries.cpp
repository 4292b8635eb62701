#include "engine/recorder/libraries.hpp"

#include "engine/base/text.hpp"
#include "engine/capture/cupti_version.hpp"
#include "engine/system/library.hpp"

namespace spillway::recorder {
namespace {

Libraries loaded;

Result<Library> open_cupti(const std::string& path) {
    const std::vector<std::string> names{"libcupti.so.13", "libcupti.so.12"};
    for (const std::string& name : names)
        if (dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr) return Library::open(name);
    for (const std::string& name : {path, names[0], names[1], std::string("/usr/local/cuda/lib64/libcupti.so"),
                                    std::string("/usr/local/cuda/extras/CUPTI/lib64/libcupti.so")})
        if (auto library = Library::open(name)) return library;
    return fail(
        ErrorKind::missing,
        "CUPTI (libcupti.so) was not found, so nothing was recorded. Install the toolkit's cuda-cupti package.");
}

}  // namespace

Result<> load_libraries(const std::string& cupti) {
    SPILLWAY_LET(driver, Library::open("libcuda.so.1"));
    SPILLWAY_LET(tools, open_cupti(cupti));
    const auto bind_all = [&]() -> Result<> {
#define SPILLWAY_BIND_DRIVER(name) SPILLWAY_TRY(driver.bind(loaded.name, SPILLWAY_SYMBOL(name)));
#define SPILLWAY_BIND_CUPTI(name) SPILLWAY_TRY(tools.bind(loaded.name, SPILLWAY_SYMBOL(name)));
        SPILLWAY_RECORDER_DRIVER(SPILLWAY_BIND_DRIVER)
        SPILLWAY_RECORDER_CUPTI(SPILLWAY_BIND_CUPTI)
        SPILLWAY_TRY(driver.bind(loaded.graph_edges, "cuGraphGetEdges_v2"));
        return driver.bind(loaded.add_graph_edges, "cuGraphAddDependencies_v2");
    };
    if (const auto bound = bind_all(); !bound)
        return fail(bound.error().kind,
                    fmt("Capturing needs driver 550 or later, and CUPTI 12 or later ({}).", bound.error().message));
    std::ignore = driver.bind(loaded.cuKernelGetLibrary, "cuKernelGetLibrary");
    std::uint32_t version = 0;
    SPILLWAY_TRY(check(loaded.cuptiGetVersion(&version)));
    return check_cupti_version(version, CuptiUse::kernel_records);
}

const Libraries& api() {
    return loaded;
}

Result<> check(CUresult status, std::string_view doing) {
    if (status == CUDA_SUCCESS) return {};
    const char* text = nullptr;
    loaded.cuGetErrorString(status, &text);
    return fail(ErrorKind::failed, fmt("{} failed: {}.", doing, text == nullptr ? "unknown error" : text));
}

Result<> check(CUptiResult status) {
    if (status == CUPTI_SUCCESS) return {};
    const char* text = nullptr;
    loaded.cuptiGetResultString(status, &text);
    return fail(ErrorKind::failed,
                fmt("CUPTI did not start ({}), so nothing was recorded. Run the program without any other profiler, "
                    "and with a toolkit that is no newer than the driver.",
                    text == nullptr ? "unknown error" : text));
}

std::uint64_t timestamp_ns() {
    std::uint64_t now = 0;
    loaded.cuptiGetTimestamp(&now);
    return now;
}

int device_attribute(CUdevice_attribute attribute, CUdevice device) {
    int value = 0;
    loaded.cuDeviceGetAttribute(&value, attribute, device);
    return value;
}

int capability_of(CUdevice device) {
    return (10 * device_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device)) +
           device_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
}

}  // namespace spillway::recorder
