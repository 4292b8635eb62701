#include "engine/worker/launcher.hpp"

#include "engine/worker/sanitizer.hpp"

namespace spillway {
namespace {

/// For all that is not a kernel: starting the driver, filling and copying buffers.
constexpr Seconds patience(120);

/// The worker times each launch out itself. This limit is for a worker that is stuck in the driver.
Seconds limit_for(const Timing& timing) {
    return patience + Seconds(timing.timeout_seconds * (2 + timing.samples.value_or(5)));
}

bool spoils_context(Status status) {
    return status == Status::fault || status == Status::timeout;
}

Trial untimed(Trial trial) {
    trial.timing.samples = 0;
    trial.initial.reset();
    return trial;
}

}  // namespace

Result<std::vector<Gpu>> Launcher::gpus(const std::stop_token& stop) {
    return worker_->call<std::vector<Gpu>>(ListGpus{}, patience, stop);
}

Result<std::uint64_t> Launcher::open(int device, const std::stop_token& stop) {
    is_prepared_ = false;
    return worker_->call<std::uint64_t>(OpenGpu{device}, patience, stop);
}

void Launcher::prepare(Preparation preparation, std::optional<Trial> reference) {
    if (is_remote()) preparation.cupti.clear();
    preparation_ = std::move(preparation);
    reference_ = std::move(reference).transform(untimed);
    replay_failure_.reset();
    is_prepared_ = false;
}

Result<Outcome> Launcher::send(const Trial& trial, const std::stop_token& stop) {
    return worker_->call<Outcome>(trial, limit_for(trial.timing), stop);
}

Result<> Launcher::send_preparation(const Timing& timing, const std::stop_token& stop) {
    if (replay_failure_) return std::unexpected(*replay_failure_);
    auto* preparation = std::get_if<Preparation>(&preparation_);
    for (int tries_left = 5;; --tries_left) {
        const auto done = worker_->call<Done>(preparation_, limit_for(timing), stop);
        if (done) return {};
        Error error = done.error();
        if (preparation == nullptr || !preparation->workload.capture || error.kind == ErrorKind::cancelled || loss())
            return std::unexpected(error);
        worker_->kill();
        if (error.kind == ErrorKind::address_taken && tries_left > 1) continue;
        if (spoils_context(status_of(error)) && std::exchange(preparation->looks_for_outputs, false)) continue;
        if (error.kind == ErrorKind::address_taken) error.kind = ErrorKind::bad_input;
        return std::unexpected(replay_failure_.emplace(error));
    }
}

Result<Outcome> Launcher::make_ready(const Timing& timing, const std::stop_token& stop) {
    if (is_prepared_ && worker_->is_running()) return Outcome{};
    is_prepared_ = false;
    remarks_.clear();
    SPILLWAY_TRY(send_preparation(timing, stop));
    if (reference_) {
        SPILLWAY_LET(replayed, send(*reference_, stop));
        if (replayed.status != Status::ok)
            return Outcome{.status = replayed.status,
                           .cause = "In the kernel that it is compared with: " + replayed.cause};
        remarks_ = replayed.remarks;
    }
    is_prepared_ = true;
    return Outcome{};
}

Result<Outcome> Launcher::prepare_and_launch(const Trial& trial, const std::stop_token& stop) {
    SPILLWAY_LET(ready, make_ready(trial.timing, stop));
    if (ready.status != Status::ok) return ready;
    SPILLWAY_LET(outcome, send(trial, stop));
    if (outcome.is_reference) reference_ = untimed(trial);
    outcome.remarks.insert(outcome.remarks.end(), remarks_.begin(), remarks_.end());
    remarks_.clear();
    return std::move(outcome);
}

template <class Answer>
Result<Answer> Launcher::ask_when_ready(const Request& request, const Timing& timing, const std::stop_token& stop) {
    auto answer = make_ready(timing, stop).and_then([&](const Outcome& ready) -> Result<Answer> {
        if (ready.status != Status::ok) return fail(ErrorKind::failed, ready.cause);
        return worker_->call<Answer>(request, limit_for(timing), stop);
    });
    if (!answer && spoils_context(status_of(answer.error()))) worker_->kill();
    return answer;
}

Outcome Launcher::launch(const Trial& trial, const std::stop_token& stop) {
    auto sent = prepare_and_launch(trial, stop);
    Outcome outcome =
        sent ? std::move(*sent) : Outcome{.status = status_of(sent.error()), .cause = sent.error().message};
    if (spoils_context(outcome.status)) worker_->kill();
    return outcome;
}

Outcome Launcher::launch(const OriginalTrial& trial, const std::stop_token& stop) {
    const auto sent = ask_when_ready<Outcome>(trial, trial.timing, stop);
    if (!sent) return {status_of(sent.error()), sent.error().message};
    if (spoils_context(sent->status)) worker_->kill();
    return *sent;
}

Result<CaptureReport> Launcher::capture(const CaptureRequest& request, const std::stop_token& stop) {
    is_prepared_ = false;
    if (worker_->is_running())
        worker_->kill();  // it may hold memory on the GPU, and has set CUDA's variables for itself
    return worker_->call<CaptureReport>(request, std::chrono::years(1), stop);
}

Result<RoundTimes> Launcher::time(const Round& round, const std::stop_token& stop) {
    Timing of_all = round.timing;
    of_all.samples = (1 + round.timing.samples.value_or(1)) * static_cast<int>(round.launches.size());
    return ask_when_ready<RoundTimes>(round, of_all, stop);
}

Result<std::string> Launcher::read(std::size_t buffer, const std::stop_token& stop) {
    return worker_->call<std::string>(ReadBuffer{buffer}, patience, stop);
}

Result<Counted> Launcher::count(const CountingTrial& trial, const std::stop_token& stop) {
    return ask_when_ready<Counted>(trial, {.samples = 0, .timeout_seconds = trial.copy_timeout_seconds()}, stop);
}

Result<> Launcher::watch(const WatchedTrial& trial, const std::stop_token& stop) {
    SPILLWAY_TRY(ask_when_ready<Done>(trial, {.timeout_seconds = trial.timeout_seconds}, stop));
    return {};
}

Result<> Launcher::watch(const FirstBlocksTrial& trial, const std::stop_token& stop) {
    SPILLWAY_TRY(ask_when_ready<Done>(trial, {.timeout_seconds = trial.timeout_seconds}, stop));
    return {};
}

Result<DataOutcome> Launcher::check(const DataTrial& trial, const std::stop_token& stop) {
    return ask_when_ready<DataOutcome>(trial, {.timeout_seconds = trial.timeout_seconds}, stop);
}

Result<BoundsOutcome> Launcher::check(const BoundsTrial& trial, const std::stop_token& stop) {
    return ask_when_ready<BoundsOutcome>(trial, {.samples = 0, .timeout_seconds = trial.timeout_seconds}, stop);
}

Result<Reach> Launcher::check(const ReachTrial& trial, const std::stop_token& stop) {
    auto reach = ask_when_ready<Reach>(trial, {.samples = 0, .timeout_seconds = trial.timeout_seconds}, stop);
    if (reach && *reach != Reach::stays_inside) worker_->kill();
    return reach;
}

Result<RaceOutcome> Launcher::check(RaceTrial trial, const std::stop_token& stop) {
    if (is_remote()) trial.toolkit.clear();
    if (!worker_->is_running()) is_prepared_ = false;  // this starts another
    return worker_->call<RaceOutcome>(std::move(trial), 2 * patience + Seconds(race_check_seconds), stop);
}

Result<Sampled> Launcher::sample(SamplingTrial trial, const std::stop_token& stop) {
    if (is_remote()) trial.cupti.clear();
    if (std::exchange(has_sampled_, true)) worker_->kill();
    return ask_when_ready<Sampled>(trial, trial.timing, stop);
}

void Launcher::quit(const std::stop_token& stop) {
    if (worker_->is_running()) std::ignore = worker_->ask(Quit{}, patience, stop);
    worker_->kill();
}

}  // namespace spillway
