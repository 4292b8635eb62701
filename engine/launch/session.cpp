#include "engine/launch/session.hpp"

#include <array>
#include <cstring>
#include <utility>

#include "engine/base/text.hpp"
#include "engine/launch/admission.hpp"
#include "engine/launch/monitor.hpp"
#include "engine/launch/printed.hpp"

namespace spillway {
namespace {

/// The driver would otherwise grow local memory in the middle of the first launch, and spoil its time.
void reserve_local_memory(CUfunction function) {
    int needed = 0;
    std::size_t reserved = 0;
    driver().cuFuncGetAttribute(&needed, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function);
    driver().cuCtxGetLimit(&reserved, CU_LIMIT_STACK_SIZE);
    if (std::cmp_greater(needed, reserved)) driver().cuCtxSetLimit(CU_LIMIT_STACK_SIZE, needed);
}

}  // namespace

Result<std::uint64_t> open_gpu(int device) {
    SPILLWAY_TRY(list_gpus());
    CUdevice handle = 0;
    CUcontext context = nullptr;
    std::size_t free = 0;
    std::size_t total = 0;
    CUresult status = driver().cuDeviceGet(&handle, device);
    std::array<char, 32> bus{};
    if (status == CUDA_SUCCESS && driver().cuDeviceGetPCIBusId(bus.data(), bus.size(), handle) == CUDA_SUCCESS)
        start_monitor(bus.data());
    if (status == CUDA_SUCCESS) status = driver().cuDevicePrimaryCtxRetain(&context, handle);
    if (status == CUDA_SUCCESS) status = driver().cuCtxSetCurrent(context);
    if (status == CUDA_SUCCESS) status = driver().cuMemGetInfo(&free, &total);
    SPILLWAY_TRY(
        check(status, "Opening the GPU, which another program may be holding or filling,", ErrorKind::missing));
    return free;
}

Result<Session> Session::prepare(Preparation preparation) {
    SPILLWAY_TRY(open_gpu(preparation.device));
    SPILLWAY_LET(gpus, list_gpus());
    Gpu gpu = gpus.at(preparation.device);
    auto replay =
        preparation.workload.capture.transform([&](const CaptureFile& file) { return Replay::open(file, gpu); });
    if (replay && !*replay) return std::unexpected(replay->error());
    if (replay) gpu.multiprocessors = (*replay)->multiprocessors().value_or(gpu.multiprocessors);
    SPILLWAY_LET(support, SupportModule::create(gpu, preparation.support_cubin));
    Session session(gpu, std::move(support));
    session.untried_cupti_ = preparation.cupti;
    if (replay) {
        SPILLWAY_TRY(session.start_replay(std::move(**replay), std::move(preparation)));
        return session;
    }
    for (Buffer& spec : preparation.workload.buffers) {
        SPILLWAY_LET(buffer, DeviceBuffer::create(std::move(spec), preparation.workload.seed));
        session.buffers_.push_back(std::move(buffer));
    }
    if (!preparation.setup) return session;

    const auto set_up = [&]() -> Result<> {
        SPILLWAY_TRY(session.load_and_launch(*preparation.setup, preparation.timeout_seconds));
        SPILLWAY_LET(changed, session.written());
        for (DeviceBuffer* buffer : changed) SPILLWAY_TRY(buffer->keep_as_input());
        return {};
    };
    if (const auto done = set_up(); !done)
        return fail(done.error().kind, "In the set-up kernel: " + done.error().message);
    return session;
}

Result<> Session::Loaded::enqueue() {
    std::vector<void*> pointers;
    pointers.reserve(arguments.size());
    for (std::string& argument : arguments) pointers.push_back(argument.data());
    return spillway::enqueue(function, config, std::move(pointers));
}

Result<Session::Loaded> Session::load(const Launch& launch) {
    use_first_data();
    return load_with(launch, {});
}

Result<Session::Loaded> Session::load_with(const Launch& launch, const std::vector<ArgumentChange>& changes) {
    SPILLWAY_LET(module, Module::load(launch.cubin));
    module_ = std::move(module);
    for (DeviceBuffer& buffer : buffers_) SPILLWAY_TRY(buffer.attach(module_));
    SPILLWAY_LET(function, module_.function(launch.symbol));
    SPILLWAY_LET(blocks, admit(function, launch.call.config, gpu_));
    reserve_local_memory(function);
    Loaded kernel{function, launch.call.config, arguments_with_addresses(launch.call, buffers_), blocks};
    for (const ArgumentChange& change : changes)
        kernel.arguments.at(change.argument).replace(change.offset, change.bytes.size(), change.bytes);
    return kernel;
}

Result<> Session::restore_all() const {
    for (const DeviceBuffer& buffer : buffers_) SPILLWAY_TRY(buffer.restore());
    return {};
}

Result<> Session::finish_launch() const {
    for (const DeviceBuffer& buffer : buffers_) {
        SPILLWAY_TRY(buffer.copy_array(ArrayCopy::out_of_array));
        SPILLWAY_TRY(buffer.check_guards());
    }
    return {};
}

Result<> Session::launch_on_fresh_inputs(Loaded& kernel, double timeout_seconds) {
    SPILLWAY_TRY(restore_all());
    SPILLWAY_TRY(kernel.enqueue());
    SPILLWAY_TRY(wait_for_gpu(timeout_seconds));
    return finish_launch();
}

Result<> Session::load_and_launch(const Launch& launch, double timeout_seconds) {
    SPILLWAY_LET(kernel, load(launch));
    return launch_on_fresh_inputs(kernel, timeout_seconds);
}

OutputCheck::Buffers Session::writable() {
    OutputCheck::Buffers found;
    for (DeviceBuffer& buffer : buffers_)
        if (buffer.address() != 0 && !buffer.spec().is_constant) found.push_back(&buffer);
    return found;
}

Result<OutputCheck::Buffers> Session::written() {
    OutputCheck::Buffers found;
    for (DeviceBuffer* buffer : writable()) {
        SPILLWAY_LET(same, support_.identical(buffer->address(), buffer->input(), buffer->spec().bytes()));
        if (!same) found.push_back(buffer);
    }
    return found;
}

Result<> Session::measure(const Trial& trial, Outcome& outcome) {
    SPILLWAY_LET(kernel, load(trial.launch));
    outcome.blocks_per_sm = kernel.blocks_per_sm;

    // The launch whose output is checked is also the warm-up.
    const auto launch = [&] { return launch_on_fresh_inputs(kernel, trial.timing.timeout_seconds); };
    take_printed();
    const bool is_timed = trial.timing.samples != 0;
    const auto launched =
        is_timed ? time_first_launch(kernel, trial.timing) : launch().transform([] { return std::optional<double>(); });
    outcome.printed = take_printed();
    SPILLWAY_TRY(launched);
    SPILLWAY_LET(changed, written());
    SPILLWAY_LET(mismatch, check_.find_mismatch(support_, writable(), trial.tolerance));
    if (!mismatch.empty()) {
        outcome.status = Status::mismatch;
        outcome.cause = mismatch;
    } else if (!check_.has_reference()) {
        SPILLWAY_LET(remarks, check_.adopt(support_, changed, trial.tolerance, launch));
        outcome.remarks = remarks;
        outcome.is_reference = true;
        reference_ = trial.launch;
    }
    outcome.coverage = check_.coverage(writable(), changed);
    if (!is_timed) return {};
    SPILLWAY_LET(samples, sample(kernel, changed, trial, *launched));
    outcome.samples_ms = samples;
    if (!timer_floor_ms_) {
        SPILLWAY_LET(floor, support_.measure_floor());
        timer_floor_ms_ = floor;
    }
    outcome.timer_floor_ms = timer_floor_ms_;
    outcome.timer = support_.timer();
    for (std::string& remark : take_remarks()) outcome.remarks.push_back(std::move(remark));
    return {};
}

Outcome Session::run(const Trial& trial) {
    Outcome outcome;
    if (reproduced_) outcome = {.remarks = reproduced_->remarks, .reproduction = reproduced_->reproduction};
    if (const auto measured = measure(trial, outcome); !measured) {
        outcome.status = status_of(measured.error());
        outcome.cause = measured.error().message;
    }
    return outcome;
}

Result<std::string> Session::read(std::size_t buffer) const {
    const DeviceBuffer& wanted = buffers_.at(buffer);
    return wanted.read(wanted.address() != 0 ? wanted.address() : wanted.input(), 0, wanted.spec().bytes());
}

}  // namespace spillway
