#include "engine/recorder/attempts.hpp"

namespace spillway::recorder {
namespace {

constexpr const char* may_be_waiting =
    "It may wait for another kernel or for the host, so recording did not wait for it. Name it with --kernel.";

/// Counts the time for which it lives as the recorder's.
class TimedPause {
public:
    explicit TimedPause(KernelLog& log) : log_(log) {}
    TimedPause(const TimedPause&) = delete;
    ~TimedPause() { log_.add_pause(start_ns_, timestamp_ns()); }

private:
    KernelLog& log_;
    std::uint64_t start_ns_ = timestamp_ns();
};

}  // namespace

bool Attempts::start(std::vector<ComingLaunch> launches, CUstream stream, const std::function<bool()>& may_start) {
    const bool may_wait = std::ranges::any_of(launches, &ComingLaunch::may_wait);
    const auto keep_wanted = [&] {
        std::erase_if(launches, [&](const ComingLaunch& each) {
            return (each.counted->kind == LaunchKind::in_graph && each.pauses == nullptr) || !log_.wants(each.counted);
        });
        return !launches.empty() && may_start();
    };
    if (!keep_wanted()) return false;
    auto closed_gate = gate_.close();
    settle(Unfinished::drop);
    if (!keep_wanted()) return false;
    if (!running_.wait_for_all()) {
        for (const ComingLaunch& coming : launches) log_.note_missed(coming.counted);
        return false;
    }
    const Result<> earlier = synchronize(stream, "Earlier work on the GPU");
    collect_times_();

    stream_ = stream;
    context_ = context_of(stream);
    may_wait_ = may_wait;
    has_call_returned_ = false;
    for (ComingLaunch& coming : launches) {
        if (!log_.wants(coming.counted)) continue;
        Attempt& attempt = attempts_.emplace_back(std::move(coming));
        if (!earlier) attempt.coming.launch = std::unexpected(earlier.error());
        begin(attempt);
        if (attempt.coming.pauses == nullptr)
            read_memory(attempt, program_.memory({}));
        else if (attempt.recording)
            arm(attempt);
    }
    if (!attempts_.empty()) closed_gate_ = std::move(closed_gate);
    return !attempts_.empty();
}

void Attempts::begin(Attempt& attempt) {
    const TimedPause pause(log_);
    const std::string stem = log_.begin_attempt(attempt.coming.counted);
    attempt.recording = attempt.coming.launch.and_then(
        [&](const KernelLaunch& launch) { return Recording::prepare(launch, stream_, stem); });
    if (!attempt.recording) attempt.file = std::unexpected(attempt.recording.error());
}

void Attempts::read_memory(Attempt& attempt, ProgramMemory memory) {
    if (!attempt.recording) return;
    const std::scoped_lock lock(working_);
    const TimedPause pause(log_);
    const ComingLaunch& coming = attempt.coming;
    const bool is_first_look = coming.counted->offer.index == 0 && !settings_.selection->names_kernel();
    const auto read = attempt.recording->read_memory(
        std::move(memory), {settings_.max_bytes, is_first_look}, coming.may_wait ? 2'000 : 60'000,
        pool_windows_[{coming.launch->kernel->function, coming.counted->offer.group_key}]);
    attempt.file = read ? Result<std::string>("") : std::unexpected(read.error());
}

void Attempts::write(Attempt& attempt) {
    const std::scoped_lock lock(working_);
    if (!attempt.file) return;
    const TimedPause pause(log_);
    const KernelLog::Launch& counted = attempt.coming.counted;
    attempt.file = log_.keeps(counted, attempt.recording->memory_bytes())
                       ? attempt.recording->write(counted->offer.index)
                       : cancelled();
}

void Attempts::arm(Attempt& attempt) {
    const ComingLaunch& coming = attempt.coming;
    ProgramMemory memory = program_.memory(coming.graph_memory);
    const CurrentContext current(coming.launch->kernel->context);
    std::erase_if(
        memory.allocations, [&](const CapturedMemory& each) {  // what a pause's kernel might not be able to read
            CUdeviceptr address = 0;
            return !std::ranges::contains(coming.graph_memory, MemoryRange{each.address, each.bytes}) &&
                   (api().cuPointerGetAttribute(&address, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, each.address) !=
                        CUDA_SUCCESS ||
                    address != each.address);
        });
    const auto use = [this, &attempt](GraphPause& pause) {
        for (const auto deadline = deadline_in(Seconds(0.02)); !has_call_returned_ && Clock::now() < deadline;)
            std::this_thread::yield();
        attempt.recording->reader().use_pause(pause, attempt.coming.graph_memory, !has_call_returned_);
    };
    NodePauses& pauses = *coming.pauses;
    const auto is_stuck = [&attempt] { return attempt.recording->reader().is_stuck(); };
    pauses.before.arm(
        [this, &attempt, &pauses, use, memory = std::move(memory)] {
            use(pauses.before);
            if (log_.has_time_for(attempt.coming.counted)) read_memory(attempt, memory);
        },
        is_stuck);
    pauses.after.arm(
        [this, &attempt, &pauses, use] {
            if (pauses.before.state() != GraphPause::State::done) return;
            use(pauses.after);
            write(attempt);
        },
        is_stuck);
}

/// The program's next call might keep the driver from copying for a pause node, so this waits until all have been
/// reached.
void Attempts::finish_graph(bool was_launched) {
    using enum GraphPause::State;
    const auto is_waiting = [](const Attempt& each) {
        return each.recording &&
               (each.coming.pauses->after.state() == armed || each.coming.pauses->after.state() == working);
    };
    const auto is_busy = [](const Attempt& each) {
        const auto& [before, after] = *each.coming.pauses;
        return each.recording && (before.state() == working || after.state() == working ||
                                  (before.state() == done && after.state() == armed && !each.coming.may_wait));
    };
    const bool has_ended =
        !was_launched || running_.wait_for(
                             stream_, may_wait_, [&] { return std::ranges::none_of(attempts_, is_waiting); },
                             [&] { return std::ranges::any_of(attempts_, is_busy); });
    for (Attempt& attempt : attempts_) {
        auto& [before, after] = *attempt.coming.pauses;
        before.disarm();
        after.disarm();
        if (!attempt.recording || (before.state() == done && after.state() == done)) continue;
        if (before.state() == cut_short || after.state() == cut_short)
            attempt.file = fail(ErrorKind::failed, "The driver would not copy its memory while its graph was waiting.");
        else if (attempt.file)
            attempt.file = has_ended ? cancelled() : bad_input(may_be_waiting);
    }
}

void Attempts::finish(bool was_launched) {
    const auto closed_gate = std::move(closed_gate_);
    has_call_returned_ = true;
    Attempt& first = attempts_.front();
    if (first.coming.pauses != nullptr) {
        finish_graph(was_launched);
    } else if (!was_launched) {
        first.file = cancelled();
    } else if (first.file) {
        const bool has_ended = running_.wait_for(stream_, may_wait_);
        is_unfinished_ = true;
        if (has_ended) settle(Unfinished::keep);
        return;
    }
    end_all();
}

void Attempts::settle(Unfinished unfinished) {
    if (!is_unfinished_) return;
    const std::scoped_lock lock(settling_);
    if (!is_unfinished_) return;
    const CurrentContext current(context_);
    const CUresult status = api().cuStreamQuery(stream_);
    if (status == CUDA_ERROR_NOT_READY && unfinished == Unfinished::keep) return;
    Attempt& attempt = attempts_.front();
    if (const auto ran =
            status == CUDA_ERROR_NOT_READY ? bad_input(may_be_waiting) : synchronize(stream_, "The launch");
        !ran)
        attempt.file = std::unexpected(ran.error());
    collect_times_();
    write(attempt);
    end_all();
    is_unfinished_ = false;
}

void Attempts::end_all() {
    for (const Attempt& attempt : attempts_) log_.end_attempt(attempt.coming.counted, attempt.file);
    attempts_.clear();
    log_.save();
}

}  // namespace spillway::recorder
