#include "engine/launch/pool_trials.hpp"

#include <thread>

#include "engine/capture/capture_json.hpp"
#include "engine/launch/admission.hpp"
#include "engine/launch/captured_workload.hpp"
#include "engine/launch/session.hpp"
#include "engine/system/process.hpp"

namespace spillway {
namespace {

/// It is written while the GPU starts up here. Spillway ends this process if none comes.
Result<PoolTrialRequest> awaited_request(const fs::path& path) {
    while (!is_file(path)) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    return read_file(path).and_then(parse_capture_json<PoolTrialRequest>);
}

Result<> restore_within(const DeviceBuffer& buffer, const std::vector<MemoryRange>& kept) {
    for (const MemoryRange& range : kept) {
        const std::uint64_t start = std::max<std::uint64_t>(range.address, buffer.address());
        const std::uint64_t end = std::min<std::uint64_t>(range.end(), buffer.address() + buffer.spec().bytes());
        if (start < end)
            SPILLWAY_TRY(check(driver().cuMemcpyDtoD(start, buffer.input() + (start - buffer.address()), end - start),
                               "Copying a buffer"));
    }
    return {};
}

/// Calls `answer` before anything is freed, which takes long in a broken context.
Result<> run_pool_trials(const fs::path& stem, int device, const std::function<void(const PoolTrialAnswer&)>& answer) {
    SPILLWAY_TRY(open_gpu(device));
    SPILLWAY_LET(gpus, list_gpus());
    const Gpu& gpu = gpus.at(device);
    SPILLWAY_LET(request, awaited_request(stem.native() + trial_request_ending));
    SPILLWAY_LET(capture, read_capture(request.capture));
    Workload workload = captured_workload(capture, request.capture, {}, {});
    SPILLWAY_LET(replay, Replay::open(*workload.capture, gpu));
    SPILLWAY_LET(buffers, replay.make_buffers(std::move(workload.buffers), nullptr));
    const Launch& launch = replay.original();
    SPILLWAY_LET(module, Module::load(launch.cubin));
    SPILLWAY_LET(function, module.function(launch.symbol));
    SPILLWAY_TRY(admit(function, launch.call.config, gpu));
    for (DeviceBuffer& buffer : buffers) SPILLWAY_TRY(buffer.attach(module));
    std::vector<std::string> arguments = arguments_with_addresses(launch.call, buffers);
    std::vector<void*> pointers(arguments.size());
    std::ranges::transform(arguments, pointers.begin(), [](std::string& bytes) { return bytes.data(); });

    const auto try_on = [&](const std::vector<MemoryRange>& kept) -> Result<> {
        SPILLWAY_TRY(replay.keep_of_pools(kept, device));
        for (const DeviceBuffer& buffer : buffers)
            SPILLWAY_TRY(capture.memory[buffer.spec().captured->memory].pool ? restore_within(buffer, kept)
                                                                             : buffer.restore());
        SPILLWAY_TRY(enqueue(function, launch.call.config, pointers));
        return wait_for_gpu(static_cast<double>(request.timeout_ms) / 1000);
    };
    PoolTrialAnswer result;
    for (std::size_t next = 0; next < request.trials.size();) {
        const auto start = Clock::now();
        if (const auto ran = try_on(request.trials[next]); !ran) {
            if (driver().cuStreamQuery(nullptr) != CUDA_ERROR_ILLEGAL_ADDRESS) result.problem = ran.error().message;
            break;
        }
        result.passed = next + 1;
        next += Clock::now() - start > std::chrono::milliseconds(200) && next + 4 < request.trials.size() ? 4 : 1;
    }
    answer(result);
    return {};
}

}  // namespace

void answer_pool_trials(const fs::path& stem, int device) {
    const auto answer = [&](const PoolTrialAnswer& result) {
        std::ignore = write_file(stem.native() + trial_answer_ending, capture_json(result), Sync::no);
        std::_Exit(0);
    };
    if (const auto ran = run_pool_trials(stem, device, answer); !ran && ran.error().kind != ErrorKind::address_taken)
        answer({.problem = ran.error().message});
}

}  // namespace spillway
