#include "engine/launch/cupti_timer.hpp"

#include <mutex>

#include <cupti.h>

#include "engine/capture/cupti_version.hpp"
#include "engine/system/library.hpp"

namespace spillway {
namespace {

// clang-format off
#define SPILLWAY_TIMER_FUNCTIONS(X)                                                                               \
    X(cuptiGetVersion) X(cuptiActivityEnable) X(cuptiActivityDisable) X(cuptiActivityRegisterCallbacks)           \
    X(cuptiActivityGetNextRecord) X(cuptiActivityFlushAll)
// clang-format on

/// CUPTI's callbacks are given no pointer of ours.
struct KernelRecords {
#define SPILLWAY_MEMBER(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
    SPILLWAY_TIMER_FUNCTIONS(SPILLWAY_MEMBER)
#undef SPILLWAY_MEMBER
    std::mutex mutex;
    std::uint32_t latest_id = 0;
    std::optional<std::uint64_t> latest_ns;
} kernel_records;

void CUPTIAPI give_record_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
    *bytes = std::size_t{64} << 10U;
    *buffer = static_cast<std::uint8_t*>(std::malloc(*bytes));
    *most_records = 0;
}

void CUPTIAPI take_record_buffer(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t bytes) {
    const std::scoped_lock lock(kernel_records.mutex);
    for (CUpti_Activity* record = nullptr;
         kernel_records.cuptiActivityGetNextRecord(buffer, bytes, &record) == CUPTI_SUCCESS;) {
        const auto* kernel = reinterpret_cast<const CUpti_ActivityKernel9*>(record);
        if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL || kernel->correlationId < kernel_records.latest_id)
            continue;
        kernel_records.latest_id = kernel->correlationId;
        const bool is_timed = kernel->start != 0 && kernel->end > kernel->start;
        kernel_records.latest_ns = is_timed ? std::optional(kernel->end - kernel->start) : std::nullopt;
    }
    std::free(buffer);
}

}  // namespace

Result<std::unique_ptr<CuptiTimer>> CuptiTimer::start(const std::filesystem::path& library) {
    SPILLWAY_LET(cupti, Library::open(library));
#define SPILLWAY_BIND(name) SPILLWAY_TRY(cupti.bind(kernel_records.name, #name));
    SPILLWAY_TIMER_FUNCTIONS(SPILLWAY_BIND)
#undef SPILLWAY_BIND
    std::uint32_t version = 0;
    kernel_records.cuptiGetVersion(&version);
    SPILLWAY_TRY(check_cupti_version(version, CuptiUse::kernel_records));
    if (kernel_records.cuptiActivityRegisterCallbacks(give_record_buffer, take_record_buffer) != CUPTI_SUCCESS ||
        kernel_records.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) != CUPTI_SUCCESS)
        return fail(ErrorKind::missing, "CUPTI did not start.");
    return std::make_unique<CuptiTimer>();
}

CuptiTimer::~CuptiTimer() {
    kernel_records.cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
}

Result<double> CuptiTimer::last_kernel_ms() {
    const CUptiResult status = kernel_records.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    const std::scoped_lock lock(kernel_records.mutex);
    const auto nanoseconds = std::exchange(kernel_records.latest_ns, std::nullopt);
    if (status != CUPTI_SUCCESS || !nanoseconds)
        return fail(ErrorKind::missing, "CUPTI did not record the launch. Stop any other profiler.");
    return static_cast<double>(*nanoseconds) / 1e6;
}

}  // namespace spillway
