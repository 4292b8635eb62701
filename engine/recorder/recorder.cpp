#include "engine/recorder/recorder.hpp"

#include <csignal>

#include <unistd.h>

#include "engine/base/text.hpp"
#include "engine/capture/capture_json.hpp"
#include "engine/recorder/attempts.hpp"

namespace spillway::recorder {
namespace {

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

/// A thread's present call of the driver.
struct CallState {
    bool is_in_gate = false;
    bool is_counted = false;  // it launches kernels now, and does not add them to a graph
    bool is_recorded = false;
    std::optional<CUstream> waiting_stream;  // if what it launches there may wait for other work
    std::vector<MemoryRange> graph_memory;
};
thread_local CallState this_call;

class Recorder {
public:
    Recorder(const fs::path& folder, RecorderSettings settings)
        : folder_(folder),
          settings_(std::move(settings)),
          log_(folder / fmt("{}-{}{}", process_, std::chrono::system_clock::now().time_since_epoch().count(),
                            process_log_ending),
               settings_.selection) {}

    KernelLog& log() { return log_; }

    void on_call(CUpti_CallbackId function, const CUpti_CallbackData& call) {
        if (std::exchange(is_in_recorder, true)) return;
        if (call.callbackSite == CUPTI_API_ENTER)
            before_call(function, call);
        else
            after_call(function, call);
        is_in_recorder = false;
    }

    void on_module(CUpti_CallbackId event, const CUpti_ResourceData& data) {
        if (settings_.selection &&
            (event == CUPTI_CBID_RESOURCE_MODULE_LOADED || event == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING))
            program_.note_module(event, *static_cast<const CUpti_ModuleResourceData*>(data.resourceDescriptor));
    }

    /// Collects the times of the launches that have finished, and saves the log.
    void flush(bool has_ended) {
        if (getpid() != process_) return;  // a forked child has no CUDA, and may have inherited a held lock
        collect_times(has_ended);
        log_.save(has_ended);
    }

    /// Ends the process if Spillway has asked for that, once no launch is being recorded.
    void stop_if_asked() {
        if (!is_file(folder_ / recorder_stop_name)) return;
        {
            const auto closed_gate = attempts_.gate().close();
            attempts_.settle(Attempts::Unfinished::drop);
            flush(true);
        }
        kill(process_, SIGTERM);
        std::this_thread::sleep_for(std::chrono::seconds(5));
        kill(process_, SIGKILL);
    }

private:
    void collect_times(bool has_ended) {
        const std::scoped_lock lock(flushing_);
        if (has_ended_) return;
        has_ended_ = has_ended;
        api().cuptiActivityFlushAll(has_ended ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
    }

    void before_call(CUpti_CallbackId function, const CUpti_CallbackData& call) {
        this_call = {};
        ProgramState::begin_call();
        const std::string_view name = call.functionName;
        if (name.starts_with("cuEventRecord")) log_.note_event_record();
        if (starts_with_any(name, {"cuCtxDestroy", "cuDevicePrimaryCtxReset"})) {
            attempts_.settle(Attempts::Unfinished::drop);
            running_.forget_all();
            graphs_.forget_contexts();
            flush(false);
        }
        if (const auto launch = call.symbolName != nullptr ? launch_call(function, call.functionParams) : std::nullopt;
            launch && launch->kernel != nullptr && !is_building_graph(launch->stream))
            before_launch(*launch, call);
        if (!settings_.selection) return;
        if (name.starts_with("cuGraphLaunch"))
            before_graph_launch(function, call);
        else if (name.starts_with("cuGraph"))
            graphs_.before_call(function, call.functionParams);
        if (name.starts_with("cuStreamCreate") || name.ends_with("_ptsz") || name == "cuGreenCtxStreamCreate")
            running_.note_new_stream();
        if (name.starts_with("cuStreamDestroy")) {
            attempts_.settle(Attempts::Unfinished::drop);
            running_.forget(*static_cast<const CUstream*>(call.functionParams));
        }
        this_call.is_in_gate =
            !this_call.is_recorded && starts_with_any(name, {"cuLaunch", "cuGraphLaunch", "cuMemcpy", "cuMemset",
                                                             "cuMemFree", "cuMemUnmap", "cuStreamBeginCapture"});
        if (!this_call.is_in_gate) return;
        attempts_.gate().enter();
        attempts_.settle(name.starts_with("cuMemcpyDtoH") ? Attempts::Unfinished::keep : Attempts::Unfinished::drop);
    }

    void after_call(CUpti_CallbackId function, const CUpti_CallbackData& call) {
        const bool has_succeeded = *static_cast<const CUresult*>(call.functionReturnValue) == CUDA_SUCCESS;
        const std::string_view name = call.functionName;
        const CallState state = std::exchange(this_call, {});
        if (name.starts_with("cuStreamBeginCapture") && has_succeeded) ++graphs_being_built_;
        if (name.starts_with("cuStreamEndCapture") && graphs_being_built_ > 0) --graphs_being_built_;
        if (state.is_counted && !has_succeeded) log_.take_back(call.correlationId);
        if (!settings_.selection) return;
        if (has_succeeded) {
            program_.note_call(function, name, call.functionParams);
            for (const MemoryRange& range : state.graph_memory) program_.note_graph_memory(range);
            if (state.waiting_stream) running_.note(*state.waiting_stream);
        }
        if (name.starts_with("cuGraph")) graphs_.after_call(function, call.functionParams, has_succeeded);
        if (state.is_recorded) attempts_.finish(has_succeeded);
        if (state.is_in_gate) attempts_.gate().leave();
        if (name.contains("Synchronize") || name.contains("Query") || name.starts_with("cuMemcpyDtoH"))
            attempts_.settle(Attempts::Unfinished::keep);
    }

    [[nodiscard]] bool is_building_graph(CUstream stream) const {
        CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
        if (graphs_being_built_ > 0) api().cuStreamIsCapturing(stream, &status);
        return status != CU_STREAM_CAPTURE_STATUS_NONE;
    }

    ComingLaunch count(const std::string& symbol, Result<KernelLaunch> launch, LaunchKind kind,
                       std::uint32_t correlation_id) {
        const auto seen = launch ? std::optional(program_.describe(*launch)) : std::nullopt;
        const bool may_wait = running_.may_wait(launch ? &*launch : nullptr, seen ? &*seen : nullptr);
        return {log_.count(symbol, seen ? &*seen : nullptr, kind, correlation_id), std::move(launch), may_wait};
    }

    void offer(std::vector<ComingLaunch> launches, CUstream stream) {
        this_call.is_counted = true;
        if (std::ranges::any_of(launches, &ComingLaunch::may_wait)) this_call.waiting_stream = stream;
        if (std::ranges::any_of(launches, [](const ComingLaunch& each) { return each.counted->offer.index == 0; }))
            log_.save();
        // Waiting for the GPU would spoil a graph that is being built.
        this_call.is_recorded = attempts_.start(std::move(launches), stream, [&] { return graphs_being_built_ == 0; });
    }

    void before_launch(const LaunchCall& launch, const CUpti_CallbackData& call) {
        std::vector<ComingLaunch> launches;
        launches.push_back(
            count(call.symbolName,
                  log_.matches(call.symbolName) ? program_.launch_of(launch, context_of(launch.stream)) : cancelled(),
                  LaunchKind::direct, call.correlationId));
        offer(std::move(launches), launch.stream);
    }

    void before_graph_launch(CUpti_CallbackId function, const CUpti_CallbackData& call) {
        auto [executable, stream] = *static_cast<const cuGraphLaunch_params*>(call.functionParams);
        if (stream == nullptr && function == CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz)
            stream = CU_STREAM_PER_THREAD;  // NOLINT(performance-no-int-to-ptr)
        std::vector<ComingLaunch> launches;
        for (GraphStep& step : graphs_.steps_of(executable)) {
            if (!step.launch) {
                this_call.graph_memory.push_back(step.memory);
                continue;
            }
            const auto kernel = step.launch->kernel;
            ComingLaunch& coming = launches.emplace_back(
                count(kernel->symbol, std::move(*step.launch), LaunchKind::in_graph, call.correlationId));
            coming.pauses = step.pauses;
            if (step.pauses != nullptr) coming.graph_memory = this_call.graph_memory;
        }
        offer(std::move(launches), stream);
    }

    fs::path folder_;
    RecorderSettings settings_;
    bool names_kernel_ = settings_.selection && settings_.selection->names_kernel();
    pid_t process_ = getpid();
    KernelLog log_;
    ProgramState program_;
    Graphs graphs_{program_, log_, names_kernel_};
    RunningWork running_{log_, names_kernel_ || !settings_.selection};
    Attempts attempts_{program_, log_, running_, settings_, [this] { collect_times(false); }};
    std::atomic<int> graphs_being_built_ = 0;

    std::mutex flushing_;
    bool has_ended_ = false;
};

/// Never destroyed: the program may call the driver until its very end.
Recorder* the_recorder = nullptr;

void CUPTIAPI on_callback(void*, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API) the_recorder->on_call(id, *static_cast<const CUpti_CallbackData*>(data));
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) the_recorder->on_module(id, *static_cast<const CUpti_ResourceData*>(data));
}

void CUPTIAPI give_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
    *bytes = std::size_t{1} << 20U;
    *buffer = static_cast<std::uint8_t*>(std::malloc(*bytes));
    *most_records = 0;
}

void CUPTIAPI take_buffer(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t bytes) {
    const bool was_ours = std::exchange(is_in_recorder, true);
    std::map<std::uint32_t, int> capabilities;
    for (CUpti_Activity* record = nullptr; api().cuptiActivityGetNextRecord(buffer, bytes, &record) == CUPTI_SUCCESS;) {
        if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) continue;
        const auto& kernel =
            *reinterpret_cast<const CUpti_ActivityKernel9*>(record);  // later versions only add to its end
        if (kernel.name != nullptr && std::string_view(kernel.name) == pause_kernel_name) continue;
        const auto [capability, is_new] = capabilities.try_emplace(kernel.deviceId);
        if (is_new) capability->second = capability_of(static_cast<CUdevice>(kernel.deviceId));
        the_recorder->log().add_time(kernel, capability->second);
    }
    is_in_recorder = was_ours;
    std::free(buffer);
}

Result<> subscribe(const std::string& cupti) {
    SPILLWAY_TRY(load_libraries(cupti));
    CUpti_SubscriberHandle subscriber = nullptr;
    SPILLWAY_TRY(check(api().cuptiSubscribe(&subscriber, on_callback, nullptr)));
    for (const auto domain : {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_RESOURCE})
        SPILLWAY_TRY(check(api().cuptiEnableDomain(1, subscriber, domain)));
    SPILLWAY_TRY(check(api().cuptiActivityRegisterCallbacks(give_buffer, take_buffer)));
    return check(api().cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
}

/// So that little is lost if the program crashes, or leaves by _exit.
[[noreturn]] void flush_now_and_then() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);  // they are the program's
    is_in_recorder = true;
    while (true) {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        the_recorder->flush(false);
        the_recorder->stop_if_asked();
    }
}

}  // namespace

void start() {
    const auto folder = environment_variable(recorder_folder_variable);
    if (!folder || the_recorder != nullptr) return;
    const auto settings =
        read_file(fs::path(*folder) / recorder_settings_name).and_then(parse_capture_json<RecorderSettings>);
    if (!settings) return;  // this process has outlived Spillway
    the_recorder = new Recorder(*folder, *settings);
    if (const auto started = subscribe(settings->cupti); !started) {
        the_recorder->log().report(started.error());
        return the_recorder->log().save(true);
    }
    std::atexit([] { the_recorder->flush(true); });
    std::thread(flush_now_and_then).detach();
}

}  // namespace spillway::recorder
