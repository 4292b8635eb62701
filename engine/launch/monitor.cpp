#include "engine/launch/monitor.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <future>
#include <span>
#include <vector>

#include "engine/base/library.hpp"

// NVML's header is not part of the toolkit packages that we build with, so the little that we use is declared here.

namespace spillway {
namespace {

constexpr int success = 0;
constexpr int multiprocessor_clock = 1;
constexpr std::uint64_t power_cap = 0x4;
constexpr std::uint64_t slowdowns = 0x8 | 0x20 | 0x40 | 0x80;  // by the hardware, for heat twice, by the power brake

struct ProcessInfo {
    unsigned id = 0;
    std::uint64_t memory_bytes = 0;
    unsigned gpu_instance = 0;
    unsigned compute_instance = 0;
};

struct Nvml {
    void* device = nullptr;
    int (*get_clock)(void*, int, unsigned*) = nullptr;
    int (*get_reasons)(void*, std::uint64_t*) = nullptr;
    int (*get_compute_processes)(void*, unsigned*, ProcessInfo*) = nullptr;
    int (*get_graphics_processes)(void*, unsigned*, ProcessInfo*) = nullptr;
};

Result<Nvml> load_nvml(const std::string& bus_id) {
    SPILLWAY_LET(library, Library::open("libnvidia-ml.so.1"));
    Nvml api;
    int (*start)() = nullptr;
    int (*find_device)(const char*, void**) = nullptr;
    SPILLWAY_TRY(library.bind(start, "nvmlInit_v2"));
    SPILLWAY_TRY(library.bind(find_device, "nvmlDeviceGetHandleByPciBusId_v2"));
    SPILLWAY_TRY(library.bind(api.get_clock, "nvmlDeviceGetClockInfo"));
    SPILLWAY_TRY(library.bind(api.get_compute_processes, "nvmlDeviceGetComputeRunningProcesses_v3"));
    SPILLWAY_TRY(library.bind(api.get_graphics_processes, "nvmlDeviceGetGraphicsRunningProcesses_v3"));
    if (!library.bind(api.get_reasons, "nvmlDeviceGetCurrentClocksEventReasons"))
        SPILLWAY_TRY(library.bind(api.get_reasons, "nvmlDeviceGetCurrentClocksThrottleReasons"));
    if (start() != success || find_device(bus_id.c_str(), &api.device) != success)
        return fail(ErrorKind::missing, "NVML does not know the GPU.");
    return api;
}

std::string watched_bus;
std::shared_future<Result<Nvml>> loading;

/// Null too while it is still loading: no launch waits for that.
const Nvml* nvml() {
    if (!loading.valid() || loading.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return nullptr;
    return loading.get() ? &*loading.get() : nullptr;
}

}  // namespace

void start_monitor(const std::string& bus_id) {
    if (bus_id == watched_bus) return;
    watched_bus = bus_id;
    loading = std::async(std::launch::async, load_nvml, bus_id);
}

std::optional<ClockReading> read_clock() {
    const Nvml* api = nvml();
    unsigned megahertz = 0;
    std::uint64_t reasons = 0;
    if (api == nullptr || api->get_clock(api->device, multiprocessor_clock, &megahertz) != success ||
        api->get_reasons(api->device, &reasons) != success)
        return std::nullopt;
    return ClockReading{static_cast<int>(megahertz), (reasons & power_cap) != 0, (reasons & slowdowns) != 0};
}

std::optional<int> count_other_programs() {
    const Nvml* api = nvml();
    if (api == nullptr) return std::nullopt;
    const auto ids_from = [&](auto* list) -> std::optional<std::vector<unsigned>> {
        std::vector<ProcessInfo> processes(256);
        auto count = static_cast<unsigned>(processes.size());
        if (list(api->device, &count, processes.data()) != success) return std::nullopt;
        std::vector<unsigned> ids(count);
        std::ranges::transform(std::span(processes).first(count), ids.begin(), &ProcessInfo::id);
        return ids;
    };
    const auto compute = ids_from(api->get_compute_processes);
    const auto graphics = ids_from(api->get_graphics_processes);
    // A container can hide them all, this one too. Their ids are the host's, so this one is known only to be a compute
    // process.
    if (!compute || compute->empty()) return std::nullopt;
    auto others = std::ssize(*compute) - 1;
    if (!graphics && others == 0) return std::nullopt;
    for (const unsigned id : graphics.value_or(std::vector<unsigned>()))
        others += std::ranges::contains(*compute, id) ? 0 : 1;
    return static_cast<int>(others);
}

}  // namespace spillway
