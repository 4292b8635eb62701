#include "engine/launch/monitor.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <future>
#include <span>
#include <vector>

#include <nvml.h>

#include "engine/system/library.hpp"

namespace spillway {
namespace {

constexpr unsigned long long slowdowns = nvmlClocksThrottleReasonHwSlowdown | nvmlClocksEventReasonSwThermalSlowdown |
                                         nvmlClocksThrottleReasonHwThermalSlowdown |
                                         nvmlClocksThrottleReasonHwPowerBrakeSlowdown;

struct Nvml {
    nvmlDevice_t device = nullptr;
    decltype(&nvmlDeviceGetClockInfo) get_clock = nullptr;
    decltype(&nvmlDeviceGetCurrentClocksEventReasons) get_reasons = nullptr;
    decltype(&nvmlDeviceGetComputeRunningProcesses_v3) get_compute_processes = nullptr;
    decltype(&nvmlDeviceGetGraphicsRunningProcesses_v3) get_graphics_processes = nullptr;
};

Result<Nvml> load_nvml(const std::string& bus_id) {
    SPILLWAY_LET(library, Library::open("libnvidia-ml.so.1"));
    Nvml api;
    decltype(&nvmlInit_v2) start = nullptr;
    decltype(&nvmlDeviceGetHandleByPciBusId_v2) find_device = nullptr;
    SPILLWAY_TRY(library.bind(start, "nvmlInit_v2"));
    SPILLWAY_TRY(library.bind(find_device, "nvmlDeviceGetHandleByPciBusId_v2"));
    SPILLWAY_TRY(library.bind(api.get_clock, "nvmlDeviceGetClockInfo"));
    SPILLWAY_TRY(library.bind(api.get_compute_processes, "nvmlDeviceGetComputeRunningProcesses_v3"));
    SPILLWAY_TRY(library.bind(api.get_graphics_processes, "nvmlDeviceGetGraphicsRunningProcesses_v3"));
    if (!library.bind(api.get_reasons, "nvmlDeviceGetCurrentClocksEventReasons"))
        SPILLWAY_TRY(library.bind(api.get_reasons, "nvmlDeviceGetCurrentClocksThrottleReasons"));
    if (start() != NVML_SUCCESS || find_device(bus_id.c_str(), &api.device) != NVML_SUCCESS)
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
    unsigned long long reasons = 0;
    if (api == nullptr || api->get_clock(api->device, NVML_CLOCK_SM, &megahertz) != NVML_SUCCESS ||
        api->get_reasons(api->device, &reasons) != NVML_SUCCESS)
        return std::nullopt;
    return ClockReading{static_cast<int>(megahertz), (reasons & nvmlClocksEventReasonSwPowerCap) != 0,
                        (reasons & slowdowns) != 0};
}

std::optional<int> count_other_programs() {
    const Nvml* api = nvml();
    if (api == nullptr) return std::nullopt;
    const auto ids_from = [&](auto* list) -> std::optional<std::vector<unsigned>> {
        std::vector<nvmlProcessInfo_t> processes(256);
        auto count = static_cast<unsigned>(processes.size());
        if (list(api->device, &count, processes.data()) != NVML_SUCCESS) return std::nullopt;
        std::vector<unsigned> ids(count);
        std::ranges::transform(std::span(processes).first(count), ids.begin(), &nvmlProcessInfo_t::pid);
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
