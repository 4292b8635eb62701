#include "engine/recorder/recorder.hpp"

#include <csignal>
#include <shared_mutex>

#include <unistd.h>

#include "engine/base/text.hpp"
#include "engine/capture/capture_json.hpp"
#include "engine/recorder/allocations.hpp"
#include "engine/recorder/cubins.hpp"
#include "engine/recorder/kernel_log.hpp"
#include "engine/recorder/recording.hpp"

namespace spillway::recorder {
namespace {

/// Lets one thread keep the others from starting any work that changes memory.
class Gate {
public:
    void enter() {
        const std::scoped_lock in_turn(queue_);
        inside_.lock_shared();
    }
    void leave() { inside_.unlock_shared(); }

    [[nodiscard]] std::unique_lock<std::shared_mutex> close() {
        const std::scoped_lock in_turn(queue_);
        return std::unique_lock(inside_);
    }

private:
    std::mutex queue_;  // so that a stream of calls cannot keep the gate from closing
    std::shared_mutex inside_;
};

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

/// Waits for the caller's context, and for the stream and its context, which may be another.
Result<> wait_for(CUstream stream, std::string_view what) {
    api().cuCtxSynchronize();  // the caller may have none
    const CurrentContext current(context_of(stream));
    SPILLWAY_TRY(check(api().cuStreamSynchronize(stream), what));
    return check(api().cuCtxSynchronize(), what);
}

/// A thread's present call of the driver.
struct CallState {
    bool is_ours = false;
    bool is_in_gate = false;
    bool is_launch = false;                    // that runs now, and not in a graph
    std::vector<std::uint32_t> loaded_cubins;  // during the call
};
thread_local CallState this_call;

class Recorder {
public:
    Recorder(const fs::path& folder, RecorderSettings settings)
        : settings_(std::move(settings)),
          stem_(folder / fmt("{}-{}", process_, now_ns())),
          log_(stem_ + process_log_ending, settings_.selection) {}

    KernelLog& log() { return log_; }

    void on_call(CUpti_CallbackId function, const CUpti_CallbackData& call) {
        if (std::exchange(this_call.is_ours, true)) return;
        if (call.callbackSite == CUPTI_API_ENTER)
            before_call(function, call);
        else
            after_call(function, call);
        this_call.is_ours = false;
    }

    void on_module(CUpti_CallbackId event, const CUpti_ResourceData& data) {
        const bool is_loaded = event == CUPTI_CBID_RESOURCE_MODULE_LOADED;
        if (!settings_.selection || (!is_loaded && event != CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING)) return;
        const auto& module = *static_cast<const CUpti_ModuleResourceData*>(data.resourceDescriptor);
        const std::scoped_lock lock(mutex_);
        if (is_loaded) {
            cubins_.add(module);
            this_call.loaded_cubins.push_back(module.moduleId);
        } else {
            cubins_.erase(module.moduleId);
            kernels_.clear();  // their handles may be used again
        }
    }

    /// Collects the times of the launches that have finished.
    void flush(bool has_ended) {
        if (getpid() != process_) return;  // a forked child has no CUDA, and may have inherited a held lock
        const std::scoped_lock lock(flushing_);
        if (has_ended_) return;
        has_ended_ = has_ended;
        api().cuptiActivityFlushAll(has_ended ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
        log_.save(has_ended);
    }

private:
    /// A captured launch, for as long as launches just like it are looked for.
    struct Repeated {
        CUfunction function = nullptr;
        LaunchConfig config;
        std::vector<std::string> parameters;
        std::size_t attempt = 0;  // in the log
        int launches_left = 200;
        int repeats_left = 15;
    };

    struct Attempt {
        std::unique_lock<std::shared_mutex> closed_gate;
        std::int64_t started_ns = 0;
        CUstream stream = nullptr;
        Repeated launch;
        Result<Recording> recording;
    };

    static std::int64_t now_ns() {
        return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
    }

    void before_call(CUpti_CallbackId function, const CUpti_CallbackData& call) {
        this_call = {.is_ours = true};
        const auto launch = call.symbolName != nullptr ? launch_call(function, call.functionParams) : std::nullopt;
        this_call.is_launch = launch && launch->kernel != nullptr && !is_building_graph(launch->stream);
        if (this_call.is_launch && log_.matches(call.symbolName) && start_attempt(*launch, call)) return;
        const std::string_view name = call.functionName;
        if (starts_with_any(name, {"cuCtxDestroy", "cuDevicePrimaryCtxReset"})) flush(false);
        this_call.is_in_gate =
            settings_.selection && starts_with_any(name, {"cuLaunch", "cuGraphLaunch", "cuMemcpy", "cuMemset",
                                                          "cuMemFree", "cuMemUnmap", "cuStreamBeginCapture"});
        if (this_call.is_in_gate) gate_.enter();
    }

    void after_call(CUpti_CallbackId function, const CUpti_CallbackData& call) {
        const CUresult status = *static_cast<const CUresult*>(call.functionReturnValue);
        const std::string_view name = call.functionName;
        if (name.starts_with("cuStreamBeginCapture") && status == CUDA_SUCCESS) ++graphs_being_built_;
        if (name.starts_with("cuStreamEndCapture") && graphs_being_built_ > 0) --graphs_being_built_;
        if (status == CUDA_SUCCESS && settings_.selection) {
            const std::scoped_lock lock(mutex_);
            allocations_.note(function, call.functionParams);
            cubins_.note(function, name, call.functionParams, this_call.loaded_cubins);
            cache_configs_.note(function, call.functionParams);
        }
        const bool is_attempt = this_call.is_launch && settings_.selection && !this_call.is_in_gate;
        if (std::exchange(this_call.is_in_gate, false)) gate_.leave();
        if (!std::exchange(this_call.is_launch, false)) return;
        auto attempt = is_attempt ? std::exchange(attempt_, std::nullopt) : std::nullopt;
        if (status != CUDA_SUCCESS) return;
        const std::uint64_t index = log_.count_launch(call.symbolName, is_attempt);
        if (attempt) finish_attempt(*attempt, call.symbolName, index);
        if (attempt || index == 0) log_.save();
    }

    [[nodiscard]] bool is_building_graph(CUstream stream) const {
        CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
        if (graphs_being_built_ > 0) api().cuStreamIsCapturing(stream, &status);
        return status != CU_STREAM_CAPTURE_STATUS_NONE;
    }

    /// Where several cubins define the kernel, its library is loaded once more to see which of them the driver takes.
    Result<Cubins::Bytes> cubin_of(const LaunchCall& launch, const LoadedKernel& kernel) {
        const auto candidates = [&](CUfunction function, CUmodule module) {
            const std::scoped_lock lock(mutex_);
            if (this_call.loaded_cubins.size() == 1) cubins_.assign(this_call.loaded_cubins.front(), module);
            this_call.loaded_cubins.clear();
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
        return fail(
            ErrorKind::failed,
            fmt("{} of the program's cubins define a kernel of that name, and the driver does not say which one "
                "ran. Give the kernels different names.",
                found.size()));
    }

    Result<LoadedKernel> kernel_of(const LaunchCall& launch, const char* symbol) {
        const std::pair key(launch.kernel, context_of(launch.stream));
        if (const std::scoped_lock lock(mutex_); kernels_.contains(key)) return kernels_.at(key);
        const CurrentContext current(key.second);
        SPILLWAY_LET(function, function_of(launch));
        LoadedKernel kernel{symbol, function};
        SPILLWAY_TRY(check(api().cuFuncGetModule(&kernel.module, function), "Finding its module"));
        kernel.cubin = cubin_of(launch, kernel);
        const std::scoped_lock lock(mutex_);
        return kernels_[key] = kernel;
    }

    /// Has the launch's time added to each attempt that it repeats.
    void watch_if_repeat(const LaunchCall& launch, CUfunction function, std::uint32_t correlation_id) {
        std::unique_lock lock(mutex_);
        if (!std::ranges::contains(repeated_, function, &Repeated::function)) return;
        lock.unlock();
        const auto parameters = parameters_of(launch, function);
        lock.lock();
        for (Repeated& each : repeated_) {
            if (each.function != function) continue;
            --each.launches_left;
            if (each.config != launch.config || each.parameters != parameters) continue;
            --each.repeats_left;
            log_.watch_repeat(correlation_id, each.attempt);
        }
        std::erase_if(repeated_,
                      [](const Repeated& each) { return each.launches_left == 0 || each.repeats_left == 0; });
    }

    bool start_attempt(LaunchCall launch, const CUpti_CallbackData& call) {
        const auto kernel = kernel_of(launch, call.symbolName);
        // Waiting for the GPU would spoil a graph that is being built.
        const auto is_wanted = [&] { return graphs_being_built_ == 0 && log_.wants(call.symbolName); };
        if (!is_wanted()) {
            if (kernel) watch_if_repeat(launch, kernel->function, call.correlationId);
            return false;
        }
        auto closed_gate = gate_.close();
        if (!is_wanted()) return false;
        Repeated repeated{.config = launch.config};
        const auto start = [&](const LoadedKernel& found) -> Result<Recording> {
            repeated.function = found.function;
            repeated.parameters = parameters_of(launch, found.function).value_or(std::vector<std::string>());
            std::unique_lock lock(mutex_);
            ProgramMemory program = allocations_.memory();
            launch.config.cache_config = cache_configs_.of(found.function, launch.kernel);
            lock.unlock();
            SPILLWAY_TRY(wait_for(launch.stream, "Earlier work on the GPU"));
            const CurrentContext current(context_of(launch.stream));
            try {
                return Recording::start(launch, found, std::move(program), settings_.max_bytes);
            } catch (const std::bad_alloc&) {
                return bad_input(short_of_memory);
            }
        };
        const std::int64_t started_ns = now_ns();
        auto recording = kernel.and_then(start);
        attempt_.emplace(std::move(closed_gate), started_ns, launch.stream, std::move(repeated), std::move(recording));
        log_.watch(call.correlationId);
        return true;
    }

    void finish_attempt(Attempt& attempt, const std::string& symbol, std::uint64_t index) {
        const auto write = [&]() -> Result<std::string> {
            SPILLWAY_TRY(attempt.recording);
            SPILLWAY_TRY(wait_for(attempt.stream, "The launch"));
            flush(false);
            if (!log_.keeps(symbol)) return cancelled();
            std::string file = fmt("{}-{}.capture", stem_, attempt.started_ns);
            const CurrentContext current(context_of(attempt.stream));
            try {
                return attempt.recording->write(file, index, log_.watched_ns()).transform([&] { return file; });
            } catch (const std::bad_alloc&) {
                return bad_input(short_of_memory);
            }
        };
        const auto file = write();
        if (!file && file.error().kind == ErrorKind::cancelled) return;
        attempt.launch.attempt =
            log_.add({symbol, index, attempt.started_ns, file.value_or(""), file ? "" : file.error().message});
        if (const std::scoped_lock lock(mutex_); file) repeated_.push_back(std::move(attempt.launch));
    }

    static constexpr const char* short_of_memory =
        "The host has too little memory for a copy of all that it can reach.";

    RecorderSettings settings_;
    pid_t process_ = getpid();
    std::string stem_;  // of this process's files
    KernelLog log_;
    Gate gate_;
    std::optional<Attempt> attempt_;  // belongs to the thread that has closed the gate
    std::atomic<int> graphs_being_built_ = 0;

    std::mutex flushing_;
    bool has_ended_ = false;

    std::mutex mutex_;  // for what follows
    Allocations allocations_;
    Cubins cubins_;
    CacheConfigs cache_configs_;
    std::vector<Repeated> repeated_;
    std::map<std::pair<CUfunction, CUcontext>, LoadedKernel> kernels_;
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
    const bool was_ours = std::exchange(this_call.is_ours, true);
    for (CUpti_Activity* record = nullptr; api().cuptiActivityGetNextRecord(buffer, bytes, &record) == CUPTI_SUCCESS;)
        if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)  // later versions of the record only add to its end
            the_recorder->log().add_time(*reinterpret_cast<const CUpti_ActivityKernel9*>(record));
    this_call.is_ours = was_ours;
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
    while (true) {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        the_recorder->flush(false);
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
